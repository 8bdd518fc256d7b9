"""Flips as differences that a person can read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lexaudit.core.attack_records import Attempt, Example
from lexaudit.core.edits import Edit
from lexaudit.core.printable import printable
from lexaudit.core.report import Report

Piece = str | tuple[str, str]
"""Unchanged text, or (removed, added)."""


@dataclass(frozen=True)
class Flip:
    row: Example
    method: str
    attempt: Attempt

    @property
    def change(self) -> str:
        before = _decision(self.row.prediction, self.row.confidence)
        after = _decision(self.attempt.adversarial_prediction, self.attempt.adversarial_confidence)
        return f"{before} -> {after}"

    def pieces(self, context: int, longest_change: int = 400) -> list[Piece]:
        """Printable, with about `context` unchanged characters on each side of a change."""
        text, position = self.row.text, 0
        edits = self.attempt.edits or [Edit(0, len(text), self.attempt.adversarial or "")]
        pieces: list[Piece] = []
        for edit in _whole_words(text, edits):
            unchanged = text[position : edit.start]
            pieces.append(_shorten(unchanged, context if pieces else 0, context))
            half = longest_change // 2
            removed = _shorten(text[edit.start : edit.end], half, half)
            pieces.append((removed, _shorten(edit.replacement, half, half)))
            position = edit.end
        pieces.append(_shorten(text[position:], context, 0))
        return [piece for piece in pieces if piece]

    def inline(self, context: int = 50) -> str:
        """Such as `a [fine -> decent] film`."""
        return "".join(map(_inline, self.pieces(context, longest_change=140)))


def all_flips(report: Report) -> Iterator[Flip]:
    for row in report.examples:
        for method, attempt in row.attempts.items():
            if attempt.outcome == "flipped":
                yield Flip(row, method, attempt)


def telling_flips(report: Report, most: int) -> list[Flip]:
    """Flips that count in the headline, the most convincing first."""
    counted = [flip for flip in all_flips(report) if flip.attempt is flip.row and flip.row.counts]
    return sorted(counted, key=by_most_convincing)[:most]


def by_most_convincing(flip: Flip) -> tuple[bool, float, int]:
    """Ties keep the rows' order: the sharpest reversals are the least typical."""
    attempt = flip.attempt
    return attempt is not flip.row, -round(attempt.naturalness or 0.0, 1), len(attempt.edits)


def _decision(label: str | None, confidence: float | None) -> str:
    return printable(label or "?")[:60] + ("" if confidence is None else f" {confidence:.0%}")


def _inline(piece: Piece) -> str:
    if isinstance(piece, str):
        return piece
    removed, added = piece
    if removed and added:
        return f"[{removed} -> {added}]"
    return f"[+{added}]" if added else f"[-{removed}]"


def _whole_words(text: str, edits: Sequence[Edit]) -> Iterator[Edit]:
    """Widen a typo inside a word to that word, without running into the edits beside it."""
    ordered, floor = sorted(edits), 0
    for edit, ceiling in zip(
        ordered, [*(one.start for one in ordered[1:]), len(text)], strict=True
    ):
        start, end = edit.start, edit.end
        while edit.kind == "typo" and start > floor and text[start - 1].isalnum():
            start -= 1
        while edit.kind == "typo" and end < ceiling and text[end].isalnum():
            end += 1
        floor = end
        yield Edit(start, end, text[start : edit.start] + edit.replacement + text[edit.end : end])


def _shorten(text: str, head: int, tail: int) -> str:
    if len(text) > head + tail + 20:
        start, end = text[:head], text[len(text) - tail :]
        text = f"{start.rpartition(' ')[0] or start} … {end.partition(' ')[2] or end}"
        text = text[0 if head else 1 : None if tail else -1]
    return printable(re.sub(r"[\r\n\t]+", " ", text))
