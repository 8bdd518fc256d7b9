"""A corpus's vectors, kept between runs, and the exact search among them."""

import hashlib
import io
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import torch

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.output import cache_folder, write_whole
from lexaudit.core.progress import progress
from lexaudit.data.search import read_corpus
from lexaudit.models.adapters.heads import no_corpus
from lexaudit.models.classifier import Scores
from lexaudit.models.errors import ModelError
from lexaudit.models.options import USUAL_TOP_K, ModelOptions

# Beyond the cut, so that a margin can be measured where many of the hits are relevant.
_SPARE_HITS = 20
# An interrupted run keeps each finished file.
_DOCUMENTS_A_FILE, _DOCUMENTS_A_STEP = 2048, 256
_DISTANCES = {"euclidean": 2.0, "manhattan": 1.0}


class Index:
    """`encode` gives a row for each document, and `encoder_hash` changes when those would."""

    def __init__(
        self,
        name: str,
        options: ModelOptions,
        similarity: str,
        encode: Callable[[Sequence[str]], Any],
        encoder_hash: Callable[[], str],
    ) -> None:
        if options.corpus is None:
            raise no_corpus(name)
        if similarity not in ("cosine", "dot", *_DISTANCES):
            raise InputError(
                f"{name} compares vectors by '{similarity[:40]}', which lexaudit does not know; "
                "give a file.py:function that returns the ranked ids."
            )
        self.documents = read_corpus(options.corpus, options.encoding)
        self._ids = list(self.documents)
        self._depth = min((options.top_k or USUAL_TOP_K) + _SPARE_HITS, len(self._ids))
        self._similarity, self._encode, self._encoder_hash = similarity, encode, encoder_hash

    def fingerprint(self) -> str:
        return _digest([self._encoder_hash(), self._similarity], *self.documents.items())

    def search(self, queries: Any) -> list[Scores]:
        """The best documents for each row of `queries`."""
        queries = self._scaled(queries)
        if self._similarity in _DISTANCES:
            scores = -torch.cdist(queries, self._vectors, _DISTANCES[self._similarity])
        else:
            scores = queries @ self._vectors.T
        best = scores.topk(self._depth)
        return [
            Scores({}, ranking=tuple(zip([self._ids[at] for at in places], values, strict=True)))
            for places, values in zip(best.indices.tolist(), best.values.tolist(), strict=True)
        ]

    def _scaled(self, vectors: Any) -> Any:
        vectors = torch.as_tensor(vectors).float().cpu()
        return torch.nn.functional.normalize(vectors) if self._similarity == "cosine" else vectors

    @cached_property
    def _vectors(self) -> Any:
        texts, encoder, parts = list(self.documents.values()), self._encoder_hash(), []
        with progress("Encoding the corpus", len(texts)) as advance:
            for start in range(0, len(texts), _DOCUMENTS_A_FILE):
                chunk = texts[start : start + _DOCUMENTS_A_FILE]
                parts.append(self._scaled(self._kept(chunk, _digest(encoder, *chunk), advance)))
        return torch.cat(parts)

    def _kept(self, texts: list[str], key: str, advance: Callable[[int], None]) -> Any:
        path = cache_folder("corpora") / f"{key}.npy"
        with suppress(OSError, ValueError, EOFError):
            vectors = np.load(path)
            advance(len(texts))
            return vectors
        order, steps = np.argsort([len(text) for text in texts]), []
        for start in range(0, len(texts), _DOCUMENTS_A_STEP):
            try:
                step = self._encode([texts[at] for at in order[start : start + _DOCUMENTS_A_STEP]])
            except ModelError as error:
                raise IncompleteError(f"The corpus could not be encoded ({error}).") from error
            steps.append(torch.as_tensor(step).float().cpu().numpy())
            advance(len(step))
        vectors, content = np.concatenate(steps)[np.argsort(order)], io.BytesIO()
        np.save(content, vectors)
        write_whole(path, content.getvalue())
        return vectors


def _digest(*values: Any) -> str:
    digest = hashlib.sha256()
    for value in values:
        digest.update(json.dumps(value).encode())
    return digest.hexdigest()
