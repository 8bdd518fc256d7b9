"""A model that finds documents by the similarity of their vectors to the query's."""

import hashlib
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import torch

from lexaudit.core.errors import InputError
from lexaudit.models.adapters.huggingface import HuggingFaceModel, hash_weights
from lexaudit.models.adapters.search.index import Index
from lexaudit.models.adapters.search.recipe import read_recipe
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.errors import models_own_code
from lexaudit.models.options import ModelOptions
from lexaudit.models.pretrained import files_hash, token_limit


class Embedder(HuggingFaceModel):
    """A folder or a hub id, read as `encode_query` and `encode_document` would read it."""

    auto_class = "AutoModel"
    task = "search"

    def _set_up(self, options: ModelOptions) -> None:
        self._recipe = recipe = read_recipe(self.source)
        if self.model.config.is_encoder_decoder:
            self.model = self.model.get_encoder()
        if recipe.max_length:
            self.tokenizer.model_max_length = recipe.max_length
            self._limit = token_limit(self.model, self.tokenizer)
        encode = partial(self._vectors, recipe.document_prompt)
        self._index = Index(self.name, options, recipe.similarity, encode, self._encoder_hash)
        self.documents = self._index.documents

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        return self._index.search(self._vectors(self._recipe.query_prompt, _queries(inputs)))

    def fingerprint(self) -> str:
        return self._index.fingerprint()

    def network_hash(self) -> None:
        """The tokenizer reads the documents too, so the same query ids prove nothing."""

    def size(self, item: Input) -> int:
        return len(item)

    def _encoder_hash(self) -> str:
        recipe = files_hash(self.source, self._recipe.files) if self.source else ""
        return super().fingerprint() + recipe

    def _vectors(self, prompt: str, texts: Sequence[str]) -> Any:
        texts = [prompt + text for text in texts]
        if self._recipe.lower_case:
            texts = [text.lower() for text in texts]
        batch = self.tokenizer(
            texts, truncation=True, max_length=self._limit, return_attention_mask=True
        )
        encoded = [dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)]
        ids = self.tokenizer(prompt)["input_ids"] if prompt else []
        in_prompt = len(ids) - (bool(ids) and ids[-1] in self.tokenizer.all_special_ids)

        def pool(output: Any, given: Any) -> Any:
            return self._recipe.vectors(output[0], given["attention_mask"], in_prompt)

        return torch.stack(self._forward(encoded, pool))


class EmbedderInMemory(Classifier):
    """A `SentenceTransformer`, called as it is."""

    task = "search"
    tells_window = True

    def __init__(self, model: Any, options: ModelOptions) -> None:
        self._model = model
        self.name = str(getattr(model.tokenizer, "name_or_path", "") or type(model).__name__)
        encode = partial(self._vectors, model.encode_document)
        self._index = Index(
            self.name, options, model.similarity_fn_name, encode, cache(self._encoder_hash)
        )
        self.documents = self._index.documents

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        return self._index.search(self._vectors(self._model.encode_query, _queries(inputs)))

    def fingerprint(self) -> str:
        return self._index.fingerprint()

    def _encoder_hash(self) -> str:
        """The vectors of a few documents stand for the tokenizer, the pooling and the prompts."""
        model, sample = self._model, list(self.documents.values())[:8]
        words = sorted(model.tokenizer.get_vocab().items())
        digest = hashlib.sha256(repr((model.max_seq_length, model.prompts, words)).encode())
        digest.update(self._vectors(model.encode_document, sample).round(3).tobytes())
        return hash_weights(model, digest)

    @staticmethod
    def _vectors(encode: Any, texts: Sequence[str]) -> Any:
        with models_own_code():
            return encode(list(texts), show_progress_bar=False)


def _queries(inputs: Sequence[Input]) -> list[str]:
    if not all(isinstance(one, str) for one in inputs):
        raise InputError("A search model reads one query a row; name one column.")
    return list(map(str, inputs))
