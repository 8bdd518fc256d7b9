"""A tokenizer as the stock loader builds it, seen one word at a time."""

import json
from collections import Counter
from functools import cached_property
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.core.source import Source
from lexaudit.tokenizer.read import read_tokenizer
from lexaudit.tokenizer.stock import load_tokenizer
from lexaudit.tokenizer.write.apply import copies_of
from lexaudit.tokenizer.write.edit import Pieces

Ids = tuple[int, ...]


class Reader:
    """A "unit" is what the pre-tokenizer hands to the vocabulary: `good`, `Ġgood` or `▁good`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.view = read_tokenizer(source)
        self.spelling = self.view.main.spelling
        self.stock = load_tokenizer(source)
        self.backend = getattr(self.stock, "backend_tokenizer", None)
        if self.backend is None:
            raise InputError(
                f"{source.name} loads as {type(self.stock).__name__}, which cuts text with code of "
                "its own; plant in a model with a WordPiece, BPE or Unigram tokenizer."
            )
        self._model: Any = self.backend.model
        self._normalizer: Any = self.backend.normalizer
        self._pre_tokenizer: Any = self.backend.pre_tokenizer
        self.algorithm = type(self._model).__name__
        self.ignores_merges = bool(getattr(self._model, "ignore_merges", False))
        self.added: dict[str, int] = self.stock.get_added_vocab()
        self.copies = list(copies_of(source, self.view))

    @cached_property
    def pieces(self) -> Pieces:
        backend: Any = self.backend
        ids = dict(sorted(backend.get_vocab(with_added_tokens=False).items(), key=lambda e: e[1]))
        merges = self.view.main.merges
        if self.algorithm == "WordPiece" or (self.algorithm == "BPE" and merges is not None):
            return Pieces(ids, merges=list(merges or ()))
        model = json.loads(backend.to_str())["model"]
        scores = dict(model["vocab"]) if self.algorithm == "Unigram" else {}
        return Pieces(ids, scores, [(left, right) for left, right in model.get("merges", ())])

    @cached_property
    def offset(self) -> int:
        """What the loader adds to the ids in the main file."""
        stock, main = self.pieces.ids, self.view.main.id_of
        offsets = Counter(stock[piece] - id for piece, id in main.items() if piece in stock)
        return offsets.most_common(1)[0][0] if offsets else 0

    @property
    def can_respell(self) -> bool:
        """Whether every file cuts words by the rules that `plant` knows how to steer."""
        if self.algorithm == "BPE":
            return self.spelling.style == "bytelevel"
        kinds = {copy.vocabulary.algorithm for copy in self.copies}
        return self.algorithm in ("WordPiece", "Unigram") and kinds == {self.algorithm.lower()}

    def units(self, text: str) -> list[str]:
        """Of a text that follows a space."""
        text = " " + text if self.spelling.style == "bytelevel" else text
        if self._normalizer:
            text = self._normalizer.normalize_str(text)
        if not self._pre_tokenizer:
            return [text]
        return [unit for unit, _ in self._pre_tokenizer.pre_tokenize_str(text)]

    def bare(self, unit: str) -> str:
        """The unit as it stands with no space before it."""
        marked = self.spelling.style in ("bytelevel", "metaspace")
        return (unit.removeprefix(self.spelling.mark) or unit) if marked else unit

    def unit_ids(self, unit: str) -> Ids:
        return tuple(token.id for token in self._model.tokenize(unit))

    def ids(self, text: str) -> Ids:
        return tuple(id for unit in self.units(text) for id in self.unit_ids(unit))

    def stock_ids(self, text: str) -> Ids:
        """As `ids`, but through the whole of the stock tokenizer."""
        text = " " + text if self.spelling.style == "bytelevel" else text
        return tuple(self.stock.encode(text, add_special_tokens=False))

    def is_ordinary(self, text: str) -> bool:
        """Whether the vocabulary spells the text, with no unknown, special or added token."""
        ids = self.ids(text)
        reserved = {*self.added.values(), *self.stock.all_special_ids}
        return bool(ids) and ids == self.stock_ids(text) and reserved.isdisjoint(ids)

    def require_ordinary(self, text: str, option: str) -> None:
        if not self.is_ordinary(text):
            raise InputError(
                f"{option} '{text}' is empty or holds an unknown, special or added token for "
                f"{self.source.name}; choose words that its vocabulary spells."
            )
