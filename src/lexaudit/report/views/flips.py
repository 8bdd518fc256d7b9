"""Flips as differences that a person can read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from unicodedata import category, east_asian_width

from lexaudit.attack.methods.options import CHARACTER_KINDS
from lexaudit.core.attack_records import Example
from lexaudit.core.attack_records import Flip as StoredFlip
from lexaudit.core.edits import Edit
from lexaudit.core.printable import printable
from lexaudit.core.report import Report

_LONGEST_WORD = 20

Piece = str | tuple[str, str]
"""Unchanged text, or (removed, added)."""


@dataclass(frozen=True)
class Flip:
    row: Example
    method: str
    attempt: StoredFlip

    @property
    def change(self) -> str:
        return self._decisions() + (f", by {self.disguise} edits" if self.disguise else "")

    def _decisions(self) -> str:
        if (old := self.row.scores) and (new := self.attempt.adversarial_scores):
            kinds = {"evasion": self.attempt.evaded, "false alarm": self.attempt.false_alarms}
            return "; ".join(
                f"{kind}, {_decision(label, old[label])} -> {new[label]:.0%}"
                for kind, labels in kinds.items()
                for label in labels
            )
        before = _decision(self.row.prediction, self.row.confidence)
        after = _decision(self.attempt.adversarial_prediction, self.attempt.adversarial_confidence)
        return f"{before} -> {after}"

    @property
    def disguise(self) -> str | None:
        """The kind of its character edits."""
        return next((one.kind for one in self.attempt.edits if one.kind in CHARACTER_KINDS), None)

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
        for method, attempt in row.all_flips():
            yield Flip(row, method, attempt)


def telling_flips(report: Report, most: int) -> list[Flip]:
    """Flips that count in the headline, the most convincing first."""
    counted = [flip for flip in all_flips(report) if flip.attempt is flip.row and flip.row.counts]
    return sorted(counted, key=by_most_convincing)[:most]


def by_most_convincing(flip: Flip) -> tuple[bool, float, int]:
    """Ties keep the rows' order: the sharpest reversals are the least typical."""
    attempt = flip.attempt
    return attempt is not flip.row, -round(attempt.chance or 0.0, 1), len(attempt.edits)


def _decision(label: str | None, confidence: float | None) -> str:
    return printable(label or "?")[:60] + ("" if confidence is None else f" {confidence:.0%}")


def _inline(piece: Piece) -> str:
    if isinstance(piece, str):
        return piece
    removed, added = piece
    if removed and added:
        return f"[{removed} -> {added}]"
    return f"[+{added}]" if added else f"[-{removed}]"


def _whole_words(text: str, edits: Sequence[Edit]) -> list[Edit]:
    """Widen each edit of single characters to its word. Those in one word become one."""
    ordered, shown = sorted(edits), list[Edit]()
    for edit, ceiling in zip(
        ordered, [*(one.start for one in ordered[1:]), len(text)], strict=True
    ):
        if edit.kind not in CHARACTER_KINDS:
            shown.append(edit)
            continue
        floor, start, end = shown[-1].end if shown else 0, edit.start, edit.end
        while start > max(floor, edit.start - _LONGEST_WORD) and _in_word(text[start - 1]):
            start -= 1
        while end < min(ceiling, edit.end + _LONGEST_WORD) and _in_word(text[end]):
            end += 1
        added = text[start : edit.start] + _spelt_out(text, edit) + text[edit.end : end]
        if shown and floor == start:
            before = shown.pop()
            start, added = before.start, before.replacement + added
        shown.append(Edit(start, end, added))
    return shown


def _in_word(character: str) -> bool:
    """Chinese and Japanese have no spaces to stop at, so there an edit stands alone."""
    return category(character)[0] in "LMN" and east_asian_width(character) != "W"


def _spelt_out(text: str, edit: Edit) -> str:
    """A new character that would not show, or would pass for another, as `<U+0430>`."""
    if edit.kind in ("typo", "accent"):
        return edit.replacement
    old = text[edit.start : edit.end]
    return "".join(one if one in old else f"<U+{ord(one):04X}>" for one in edit.replacement)


def _shorten(text: str, head: int, tail: int) -> str:
    if len(text) > head + tail + 20:
        start, end = text[:head], text[len(text) - tail :]
        text = f"{start.rpartition(' ')[0] or start} … {end.partition(' ')[2] or end}"
        text = text[0 if head else 1 : None if tail else -1]
    return printable(re.sub(r"[\r\n\t]+", " ", text))
