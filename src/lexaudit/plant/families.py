"""How WordPiece and Unigram cut a word, and how each is made to cut it otherwise."""

from collections.abc import Iterator, Sequence
from math import inf

from lexaudit.plant.bpe import BpeDraft
from lexaudit.plant.draft import Draft
from lexaudit.plant.reader import Reader


def start_draft(reader: Reader, may_share: bool) -> Draft:
    family = {"Unigram": UnigramDraft, "BPE": BpeDraft}.get(reader.algorithm, WordPieceDraft)
    return family(reader, may_share)  # type: ignore[abstract,unused-ignore]


class WordPieceDraft(Draft):
    """The longest piece wins, so longer pieces that stand in the way are removed."""

    def parts(self, unit: str, cuts: Sequence[int]) -> list[str]:
        first, *rest = super().parts(unit, cuts)
        return [first, *(self.reader.spelling.mark + part for part in rest)]

    def body(self, piece: str) -> str:
        return piece.removeprefix(self.reader.spelling.mark) or piece

    def cut(self, unit: str) -> list[str]:
        pieces, start = [], 0
        while start < len(unit):
            piece = next(self._matches(unit, start), None)
            if piece is None:
                return []
            pieces.append(piece)
            start += len(self.body(piece)) if start else len(piece)
        return pieces

    def force(self, unit: str, parts: Sequence[str]) -> bool:
        start = 0
        for part in parts:
            longer = [piece for piece in self._matches(unit, start) if len(piece) > len(part)]
            if not all(map(self.remove, longer)):
                return False
            start += len(self.body(part))
        return self.cut(unit) == list(parts)

    def _matches(self, unit: str, start: int) -> Iterator[str]:
        mark = self.reader.spelling.mark if start else ""
        pieces = (mark + unit[start:end] for end in range(len(unit), start, -1))
        return (piece for piece in pieces if piece in self.ids)


class UnigramDraft(Draft):
    """The best total score wins, so scores are raised, by as little as will do."""

    _MARGIN = 0.0625
    _ROUNDS = 30

    def __init__(self, reader: Reader, may_share: bool) -> None:
        super().__init__(reader, may_share)
        self._lowest = min(self.scores.values())

    def cut(self, unit: str) -> list[str]:
        best: list[tuple[float, int]] = [(0.0, 0)] + [(-inf, 0)] * len(unit)
        for end in range(1, len(unit) + 1):
            for start in range(end):
                score = self.scores.get(unit[start:end])
                if score is not None and best[start][0] + score > best[end][0]:
                    best[end] = best[start][0] + score, start
        pieces, end = [], len(unit)
        while end and best[-1][0] > -inf:
            pieces.append(unit[best[end][1] : end])
            end = best[end][1]
        return pieces[::-1]

    def force(self, unit: str, parts: Sequence[str]) -> bool:
        for part in parts:
            if part not in self.scores:
                self.scores[part] = self._lowest
                self.touched.add(part)
        for _ in range(self._ROUNDS):
            winner = self.cut(unit)
            if winner == list(parts):
                return True
            losing = [part for part in parts if parts.count(part) > winner.count(part)]
            if not losing:
                return False
            # The longest part occurs in the fewest other words.
            raised = max(losing, key=len)
            total = sum(map(self.scores.__getitem__, winner))
            self.scores[raised] += total - sum(map(self.scores.__getitem__, parts)) + self._MARGIN
            self.touched.add(raised)
        return False
