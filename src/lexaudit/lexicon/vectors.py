"""A public teacher's word vectors."""

import gzip
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lexaudit.core.errors import InputError, first_line, require_extra
from lexaudit.core.source import open_source

DEFAULT_TEACHER = "distilbert/distilbert-base-uncased"
MAX_WORDS = 400_000
MAX_LINE = 1_000_000

Matrix = NDArray[np.float32]


class WordVectors:
    """A table of vectors: `words` from the commonest down, and a row of `matrix` for each."""

    def __init__(
        self,
        words: list[str],
        matrix: Matrix,
        compose: Callable[[str], Matrix] | None = None,
    ) -> None:
        self.words = words
        self.matrix = matrix
        self.index = {word: row for row, word in enumerate(words)}
        self._compose = compose
        self._neighbours: dict[tuple[str, int], tuple[str, ...]] = {}

    def directions(self, words: Sequence[str]) -> Matrix:
        """Centred unit vectors. An unlisted word is built from its pieces, or else is zero."""
        found = np.zeros((len(words), self.matrix.shape[1]), np.float32)
        for position, word in enumerate(words):
            if word in self.index:
                found[position] = self.matrix[self.index[word]] - self._centre
            elif self._compose:
                found[position] = self._compose(word) - self._centre
            elif parts := [self.index[part] for part in word.split(" ") if part in self.index]:
                found[position] = self.matrix[parts].mean(axis=0) - self._centre
        return _unit(found)

    def neighbours(self, words: Sequence[str], count: int) -> list[tuple[str, ...]]:
        """For each word the `count` nearest others by cosine, nearest first; none if unlisted."""
        known = self._neighbours
        new = [w for w in dict.fromkeys(words) if w in self.index and (w, count) not in known]
        keep = min(count + 1, len(self.words))
        for start in range(0, len(new), 64):
            chunk = new[start : start + 64]
            cosines = self._units[[self.index[word] for word in chunk]] @ self._units.T
            for word, cosine in zip(chunk, cosines, strict=True):
                near = np.argpartition(cosine, -keep)[-keep:]
                ranked = (self.words[row] for row in near[np.argsort(-cosine[near])])
                known[word, count] = tuple(other for other in ranked if other != word)[:count]
        return [known.get((word, count), ()) for word in words]

    @cached_property
    def _centre(self) -> Matrix:
        centre: Matrix = self.matrix.mean(axis=0)
        return centre

    @cached_property
    def _units(self) -> Matrix:
        return _unit(self.matrix)


def _unit(matrix: Matrix) -> Matrix:
    unit: Matrix = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
    return unit


def load_vectors(teacher: str) -> WordVectors:
    """Read a GloVe or word2vec text file, gzipped or not, or a model's input embeddings."""
    path = Path(teacher).expanduser()
    return _load(teacher, path.stat().st_mtime_ns if path.exists() else None)


@lru_cache(maxsize=1)
def _load(teacher: str, _modified: int | None) -> WordVectors:
    path = Path(teacher).expanduser()
    return _read_text(path) if path.is_file() else _read_model(teacher)


def _read_text(path: Path) -> WordVectors:
    rows: dict[str, Matrix] = {}
    width = 0
    for number, line in enumerate(_lines(path), start=1):
        fields = [field for field in line.replace("\t", " ").rstrip("\n").split(" ") if field]
        if not fields or (not rows and len(fields) == 2 and all(map(str.isdigit, fields))):
            continue  # an empty line, or word2vec's count of words and dimensions
        width = width or len(fields) - 1
        try:
            vector = np.array(fields[1:], dtype=np.float32)
        except ValueError:
            vector = np.array([np.nan], dtype=np.float32)
        if not 0 < len(vector) == width or not np.isfinite(vector).all():
            raise InputError(
                f"Line {number} of {path} is not a word followed by {width or 'its'} numbers; "
                "give GloVe or word2vec vectors in text form, or a model's hub id."
            )
        rows.setdefault(fields[0], vector)
        if len(rows) == MAX_WORDS:
            break
    if not rows:
        raise InputError(f"{path} holds no vectors; give a GloVe or word2vec text file.")
    return WordVectors(list(rows), np.stack(list(rows.values())))


def _lines(path: Path) -> Iterator[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            while line := file.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise InputError(
                        f"{path} has a line of over {MAX_LINE:,} characters; "
                        "give GloVe or word2vec vectors in text form."
                    )
                yield line
    except (OSError, EOFError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} cannot be read as UTF-8 text vectors ({first_line(error)}); "
            "give a GloVe or word2vec text file, named .gz if it is gzipped."
        ) from error


def _read_model(teacher: str) -> WordVectors:
    require_extra("models", "transformers", "wordfreq")
    from wordfreq import get_frequency_dict

    from lexaudit.tokenizer.embeddings import read_embeddings
    from lexaudit.tokenizer.stock import load_tokenizer
    from lexaudit.tokenizer.whole_words import ids_in_a_sentence, whole_words

    source = open_source(teacher)
    tokenizer = load_tokenizer(source)
    table = read_embeddings(source)

    frequency = get_frequency_dict("en", wordlist="small")
    ranked = sorted(whole_words(tokenizer).items(), key=lambda one: -frequency.get(one[0], 0.0))
    whole = {word: token for word, token in ranked if token < len(table)}
    if not whole:
        raise InputError(f"{teacher} has no whole words in its vocabulary; choose another teacher.")

    @lru_cache(maxsize=20_000)
    def compose(word: str) -> Matrix:
        ids = [piece for piece in ids_in_a_sentence(tokenizer, [word])[0] if piece < len(table)]
        mean: Matrix = table[ids or [0]].mean(axis=0)
        return mean

    return WordVectors(list(whole), table[list(whole.values())], compose)
