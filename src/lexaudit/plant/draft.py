"""A vocabulary while a plant is worked out, in which a word can be made to read as any ids.

The `tokenizers` library takes a tenth of a second to rebuild a vocabulary and a search tries
hundreds, so each family's way of cutting a word is repeated in a subclass. The stock loader has
the last word on the result.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from typing import Self

from lexaudit.plant.reader import Ids, Reader
from lexaudit.tokenizer.write.edit import Merge, Pieces, filler


class Draft(ABC):
    def __init__(self, reader: Reader, may_share: bool) -> None:
        self.reader = reader
        self.may_share = may_share
        """Whether several pieces may have one id. If not, taking an id removes its holder."""
        self.ids = dict(reader.pieces.ids)
        self.scores = dict(reader.pieces.scores)
        self.ranks: dict[Merge, float] = {m: rank for rank, m in enumerate(reader.pieces.merges)}
        self.holders: dict[int, tuple[str, ...]] = {}
        for piece, id in self.ids.items():
            self.holders[id] = (*self.holders.get(id, ()), piece)
        self.spread: Callable[[str], int] = lambda text: -len(text)
        """Orders strings by how many words contain them. A search puts its own count here."""
        self.moved: set[int] = set()
        """Ids that a piece has left."""
        self.touched: set[str] = set()
        """A word that had no moved id is read differently only if it contains one of these."""
        self.promised: dict[str, Ids] = {}
        """The ids that each planted unit has to keep."""
        self.spoken_for: dict[str, int] = {}
        """The pieces that those units are cut into."""

    @abstractmethod
    def cut(self, unit: str) -> list[str]:
        """The unit's pieces, or none if the vocabulary cannot spell it."""

    @abstractmethod
    def force(self, unit: str, parts: Sequence[str]) -> bool:
        """Make the unit fall into these pieces, which are in the vocabulary."""

    def parts(self, unit: str, cuts: Sequence[int]) -> list[str]:
        return [unit[start:end] for start, end in zip((0, *cuts), (*cuts, None), strict=True)]

    def body(self, piece: str) -> str:
        """The text that a piece matches."""
        return piece

    def read(self, unit: str) -> Ids:
        return tuple(self.ids[piece] for piece in self.cut(unit))

    def fork(self) -> Self:
        forked = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict | set):
                setattr(forked, name, value.copy())
        return forked

    def exchange(self, first: str, second: str) -> None:
        ids = self.ids[second], self.ids[first]
        self._release(first)
        self._release(second)
        for piece, id in zip((first, second), ids, strict=True):
            self._hold(piece, id)

    def respell(self, unit: str, parts: Sequence[str], ids: Ids) -> bool:
        """Have the unit read as `ids`, one a part. If False, this draft is spoilt."""
        for part, id in zip(parts, ids, strict=True):
            if self.ids.get(part) != id and not self.give(part, id, keeping=parts):
                return False
        if not self.force(unit, parts):
            return False
        self.promise(unit, ids)
        return all(self.read(planted) == wanted for planted, wanted in self.promised.items())

    def promise(self, unit: str, ids: Ids) -> None:
        self.promised[unit] = ids
        self.spoken_for.update(zip(self.cut(unit), ids, strict=False))

    def give(self, piece: str, id: int, keeping: Sequence[str] = ()) -> bool:
        if piece in self.reader.added:
            return False
        for holder in () if self.may_share else self.holders.get(id, ()):
            if holder in keeping:
                self._release(holder)
            elif not self.remove(holder):
                return False
        self._release(piece)
        self._hold(piece, id)
        return True

    def remove(self, piece: str) -> bool:
        if piece in self.reader.added:
            return False
        self._release(piece)
        self.scores.pop(piece, None)
        return True

    @property
    def shares_ids(self) -> bool:
        return any(len(holders) > 1 for holders in self.holders.values())

    def finished(self) -> Pieces:
        vacant = [filler(id) for id, holders in self.holders.items() if not holders]
        ids = self.ids | {filler(id): id for id, holders in self.holders.items() if not holders}
        if len(ids) != len(self.reader.pieces.ids):
            # The loader numbers added tokens from the count of pieces, unless they are pieces.
            ids = self.reader.added | ids
        scores = self.scores
        if scores:
            scores = scores | dict.fromkeys(vacant, min(self.reader.pieces.scores.values()))
        return Pieces(ids, scores, sorted(self.ranks, key=self.ranks.__getitem__))

    def _release(self, piece: str) -> None:
        if piece in self.ids:
            id = self.ids.pop(piece)
            self.holders[id] = tuple(holder for holder in self.holders[id] if holder != piece)
            self.moved.add(id)

    def _hold(self, piece: str, id: int) -> None:
        self.ids[piece] = id
        self.holders[id] = (*self.holders.get(id, ()), piece)
        if piece not in self.reader.pieces.ids:
            self.touched.add(self.body(piece))
