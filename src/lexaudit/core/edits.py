"""Edits as character spans on the user's own text, so that all else stays as written."""

from collections.abc import Iterable
from dataclasses import dataclass

FRAME_KINDS = ("opener", "closer")
REWORDING_KINDS = (
    *FRAME_KINDS,
    *("contraction", "grammar", "spelling", "numeral", "stop", "case", "order"),
)
"""Edits that keep the meaning by construction."""


@dataclass(frozen=True, order=True, slots=True)
class Edit:
    """A replacement for `text[start:end]` of the original; an empty span inserts."""

    start: int
    end: int
    replacement: str
    kind: str = "word"
    """Says how its meaning is checked: `word`, `length`, `paraphrase`, `look-alike` and so on."""


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    parts: list[str] = []
    position = 0
    for edit in sorted(edits):
        if not position <= edit.start <= edit.end <= len(text):
            raise ValueError(f"{edit} overlaps another edit or lies outside the text")
        parts += [text[position : edit.start], edit.replacement]
        position = edit.end
    return "".join([*parts, text[position:]])
