"""The trusted embedding tables: fetched once, checked against their hashes, and kept prepared."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile, ZipFile
from zlib import crc32

import numpy as np

from lexaudit.core.errors import IncompleteError, LexauditError
from lexaudit.core.output import cache_folder
from lexaudit.core.progress import say
from lexaudit.core.source import open_source
from lexaudit.scan.embeddings.algebra import Indices, Rows, correlate, unit, widened
from lexaudit.tokenizer.embeddings import Table, find_embeddings, read_rows
from lexaudit.tokenizer.formats.strict_json import parse_object
from lexaudit.tokenizer.formats.tokenizer_json import read_tokenizer_json
from lexaudit.tokenizer.limits import read_bytes

_PREPARATION = 1


@dataclass(frozen=True)
class Pin:
    repo: str
    commit: str
    sha256: str
    """Of tokenizer.json followed by the table as little-endian float32."""


@dataclass(frozen=True)
class Recipe:
    name: str
    megabytes: int
    pins: tuple[Pin, ...]


ENGLISH = Recipe(
    "English",
    360,
    (
        Pin(
            "cross-encoder/nli-deberta-v3-xsmall",
            "a150876415327c80daeff35ca6f68f5ed8cf5c24",
            "d14e234f74e8c2bdcdb3236834b45d6301b1b06c3882931e142ea289991eca1d",
        ),
        Pin(
            "openai-community/gpt2",
            "607a30d783dfa663caf39e06633721c8d4cfcd7e",
            "3be9f2d3740c02a95f32d7dbddf77557b75b3c7db592478edca786cfba223336",
        ),
    ),
)
MULTILINGUAL = Recipe(
    "multilingual",
    400,
    (
        Pin(
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
            "828d72d467f4158f2ca7a1954976ee583803226817f5180e6c3c497f12a89fb1",
        ),
    ),
)


@dataclass(frozen=True)
class Trusted:
    texts: list[str]
    """The commonest first. One that starts a word has a leading space."""
    vectors: np.ndarray[tuple[int, ...], np.dtype[np.float16]]

    def lookup(self, uncased: bool) -> dict[str, int]:
        """Each text's row. In an uncased model a word stands for its commonest spelling."""
        texts = list(map(str.lower, self.texts)) if uncased else self.texts
        return dict(zip(texts[::-1], range(len(texts) - 1, -1, -1), strict=True))

    def rows(self, positions: Indices) -> Table:
        return widened(self.vectors[positions])


def carries_meaning(text: str) -> bool:
    """Words and pieces of words, as against punctuation, markers and stray bytes."""
    word = text.removeprefix(" ")
    return word.isalnum() or (word[:1].isalpha() and not any(map(str.isascii, word)))


@cache
def load_trusted(recipe: Recipe) -> Trusted:
    stamp = sha256(repr((_PREPARATION, recipe.pins)).encode()).hexdigest()[:16]
    path = cache_folder("trusted") / f"{recipe.name.lower()}-{stamp}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
        return _read_prepared(path)
    say(
        f"Preparing the trusted {recipe.name} embeddings, once (up to {recipe.megabytes} MB to "
        "fetch)."
    )
    try:
        texts, vectors = _read_pinned(recipe.pins[0])
        for pin in recipe.pins[1:]:
            texts, vectors = _blend(texts, vectors, *_read_pinned(pin))
    except LexauditError as error:
        raise IncompleteError(f"The trusted {recipe.name} table is not at hand: {error}") from error
    trusted = Trusted(texts, vectors.astype(np.float16))
    partial = path.with_name(f"{uuid4().hex}.partial.npz")
    np.savez(
        partial, texts=np.frombuffer(json.dumps(texts).encode(), np.uint8), vectors=trusted.vectors
    )
    partial.replace(path)
    return trusted


def _read_prepared(path: Path) -> Trusted:
    """NumPy maps no array inside an archive, and copying this one takes a tenth of a scan."""
    with ZipFile(path) as archive:
        with archive.open("texts.npy") as stream:
            texts = json.loads(np.lib.format.read_array(stream).tobytes())
        entry = archive.getinfo("vectors.npy")
    whole = np.asarray(np.memmap(path, np.uint8, "r"))[entry.header_offset :]
    # The entry's header has 30 bytes, the last four of which give the lengths of two more parts.
    stored = whole[30 + int(whole[26:30].view("<u2").sum()) :][: entry.file_size]
    if crc32(stored.data) != entry.CRC:
        raise BadZipFile(path)
    start = 10 + int(stored[8:10].view("<u2")[0])
    return Trusted(texts, stored[start:].view(np.float16).reshape(len(texts), -1))


def _read_pinned(pin: Pin) -> tuple[list[str], Table]:
    source = open_source(f"{pin.repo}@{pin.commit}")
    data = read_bytes(source, "tokenizer.json")
    tensors = find_embeddings(source)
    digest = sha256(data)
    if tensors:
        table = read_rows(source, tensors[0])
        digest.update(table.astype("<f4", copy=False).data)
    if digest.hexdigest() != pin.sha256:
        raise IncompleteError(
            f"{pin.repo} is incomplete or does not match its pinned hash; remove it from the "
            "Hugging Face cache, and `pieces` from lexaudit's, and run the command again."
        )
    vocabulary = read_tokenizer_json("tokenizer.json", parse_object(data))
    texts = {
        id: vocabulary.spelling.text(token) for id, token in sorted(vocabulary.token_of.items())
    }
    ids = np.array([id for id, text in texts.items() if carries_meaning(text)])
    return [texts[id] for id in ids], Rows(table.__getitem__, ids, table.shape[1]).whitened(384)


def _blend(
    texts: list[str], vectors: Table, other_texts: list[str], other: Table
) -> tuple[list[str], Table]:
    """Two tables in one space. Where both know a text, their mean is less noisy than either."""
    position = {text: index for index, text in enumerate(texts)}
    shared = [index for index, text in enumerate(other_texts) if text in position]
    # A step on BPE's way to a longer token, such as ` foreshad`, is hardly trained.
    stems = {one for one, two in pairwise(sorted({*texts, *other_texts})) if two.startswith(one)}
    only_other = [
        index
        for index, text in enumerate(other_texts)
        if text not in position and text not in stems
    ]
    here = [position[other_texts[index]] for index in shared]
    left, right = correlate([(vectors[here], other[shared])], 384, 384)
    vectors, other = unit(vectors @ left), unit(other @ right)
    vectors[here] = unit(vectors[here] + other[shared])
    blended = np.concatenate([vectors, other[only_other]])
    return texts + [other_texts[index] for index in only_other], blended
