"""How BPE cuts a word, and how it is made to cut it otherwise."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise, product
from math import ceil
from types import MappingProxyType

from lexaudit.plant.draft import Draft
from lexaudit.plant.reader import Reader
from lexaudit.tokenizer.write.edit import Merge

_MERGES_WORTH_LISTING = 20


class BpeDraft(Draft):
    """A merge across a cut is removed or, if that would reach more words, forestalled by one inside
    a part. Merges that complete a part are added last.
    """

    def __init__(self, reader: Reader, may_share: bool) -> None:
        super().__init__(reader, may_share)
        merges_of = defaultdict(list)
        for merge in self.ranks:
            for piece in (*merge, "".join(merge)):
                merges_of[piece].append(merge)
        # Read-only, so that forks need no copy of their own.
        self._merges_of = MappingProxyType(dict(merges_of))
        self._added: set[Merge] = set()

    def cut(self, unit: str) -> list[str]:
        if self.reader.ignores_merges and unit in self.ids:
            return [unit]
        return self._merge(unit)[0]

    def force(self, unit: str, parts: Sequence[str]) -> bool:
        # Left in place, the whole word would lend its merges to the part that took its id.
        if len(parts) > 1 and unit in self.ids and not self.remove(unit):
            return False
        edges = set(accumulate(map(len, parts)))
        for _ in range(len(unit) ** 2):
            pieces, starts, crossing = self._merge(unit, edges)
            inside = [at for at in range(1, len(pieces)) if starts[at] not in edges]
            if crossing:
                at, merge = crossing
                beside = [(pieces[one - 1], pieces[one]) for one in inside if abs(one - at) == 1]
                chosen = min([*beside, merge], key=lambda pair: self.spread("".join(pair)))
                if chosen == merge or not self._add(chosen, self._rank_before(merge), parts):
                    del self.ranks[merge]
                    self.touched.add("".join(merge))
            elif not inside:
                return pieces == list(parts)
            else:
                pairs = [(pieces[at - 1], pieces[at]) for at in inside]
                # A join that is a piece already needs no id of its own.
                merge = max(pairs, key=lambda pair: ("".join(pair) in self.ids, len("".join(pair))))
                if not self._add(merge, len(self.reader.pieces.merges) + len(self._added), parts):
                    return False
        return False

    def remove(self, piece: str) -> bool:
        # Without its piece, a byte would be dropped from every text in silence.
        if len(piece) == 1 or not super().remove(piece):
            return False
        for merge in [*self._merges_of.get(piece, ()), *self._added]:
            if piece in (*merge, "".join(merge)):
                self.ranks.pop(merge, None)
        self.touched.add(piece)
        return True

    def give(self, piece: str, id: int, keeping: Sequence[str] = ()) -> bool:
        # Pieces that share an id lend each other their merges.
        for partner in self.holders.get(id, ()) if self.may_share else ():
            for lender, borrower in ((partner, piece), (piece, partner)):
                merges = [one for one in self._merges_of.get(lender, ()) if lender in one]
                if len(merges) > _MERGES_WORTH_LISTING:
                    self.touched.add(borrower)
                    continue
                for left, right in merges:
                    self.touched.add(borrower + right if left == lender else left + borrower)
        return super().give(piece, id, keeping)

    def _add(self, merge: Merge, rank: float, parts: Sequence[str]) -> bool:
        joined = "".join(merge)
        if joined not in self.ids and not self._find_id(joined, parts):
            return False
        self.ranks[merge] = rank
        self._added.add(merge)
        self.touched.add(joined)
        return True

    def _rank_before(self, merge: Merge) -> float:
        rank = self.ranks[merge]
        nearest = [self.ranks[other] for other in self._added if self.ranks.get(other, rank) < rank]
        return (max([ceil(rank) - 1, *nearest]) + rank) / 2

    def _find_id(self, step: str, parts: Sequence[str]) -> bool:
        """A step on the way to a part is a piece too, and has to have an id."""
        ids = [id for id, holders in self.holders.items() if not holders]
        if self.may_share:
            ids += [self.ids[part] for part in parts if step in part]
        return bool(ids) and self.give(step, ids[0])

    def _merge(
        self, unit: str, edges: set[int] | None = None
    ) -> tuple[list[str], list[int], tuple[int, Merge] | None]:
        """The pieces and where they start, as far as the first merge across one of `edges`."""
        pieces, starts = list(unit), list(range(len(unit)))
        if not all(piece in self.ids for piece in pieces):
            return [], [], None
        while True:
            found = [
                (rule, at) for at, pair in enumerate(pairwise(pieces)) if (rule := self._rule(pair))
            ]
            if not found:
                return pieces, starts, None
            (_, merge), at = min(found)
            if edges and starts[at + 1] in edges:
                return pieces, starts, (at + 1, merge)
            pieces[at : at + 2] = ["".join(merge)]
            del starts[at + 1]

    def _rule(self, pair: Merge) -> tuple[float, Merge] | None:
        """The library looks a merge up by its ids, so pieces that share an id share merges."""
        left, right = self.holders[self.ids[pair[0]]], self.holders[self.ids[pair[1]]]
        if len(left) == len(right) == 1:
            return (self.ranks[pair], pair) if pair in self.ranks else None
        return max(
            ((self.ranks[m], m) for m in product(left, right) if m in self.ranks), default=None
        )
