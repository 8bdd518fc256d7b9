"""Edits as character spans on the user's own text, so that all else stays as written."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

FRAME_KINDS = ("opener", "closer")
REWORDING_KINDS = (
    *FRAME_KINDS,
    *("contraction", "grammar", "filler", "spelling", "numeral", "stop", "case", "order"),
)
"""Edits that keep the meaning by construction."""
CHARACTER_SORT = "character edit"
VARIATION = "variation:"
"""With a variation's name after it, the kind of that variation's edits."""
_SORTS = {
    "paraphrase": "paraphrase",
    **dict.fromkeys(("length", "sentence", "padding"), "whole sentences"),
    "word": "word swap",
    **dict.fromkeys(REWORDING_KINDS, "small rewording"),
    **dict.fromkeys(FRAME_KINDS, "added phrase"),
}
SORTS = (
    *(CHARACTER_SORT, "paraphrase", "whole sentences", "word swap", "added phrase"),
    *("small rewording", "variation"),
)
"""The broad sorts of edit, from those that most decide how a text reads."""
_CAUSE_NAMES = {
    "contraction": "contracted or full form",
    "grammar": "small change of grammar",
    "filler": "filler word",
    "spelling": "British or American word",
    "numeral": "number in words or digits",
    "stop": "final punctuation",
    "case": "capital letters",
    "order": "word order",
    "length": "repeated or dropped sentences",
    "sentence": "added sentence",
    "padding": "added sentence",
    "paraphrase": "rewording",
}
_ARTICLES = {"a", "an"}


@dataclass(frozen=True, order=True, slots=True)
class Edit:
    """A replacement for `text[start:end]` of the original; an empty span inserts."""

    start: int
    end: int
    replacement: str
    kind: str = "word"
    """`word`, `opener`, `paraphrase`, `look-alike`, `variation:lower-case` and so on."""

    @property
    def sort(self) -> str:
        if self.kind.startswith(VARIATION):
            return "variation"
        return _SORTS.get(self.kind, CHARACTER_SORT)

    @property
    def phrase(self) -> str:
        """An opener's or a closer's own words, in lower case."""
        return self.replacement.strip(" ,.").partition(",")[0].strip().lower()


def sort_of(edits: Iterable[Edit]) -> str:
    return min((edit.sort for edit in edits), key=SORTS.index, default="paraphrase")


def causes_of(text: str, edits: Iterable[Edit]) -> dict[str, str]:
    """The names under which a report counts these edits, each with its sort.

    A word swap or a phrase has its own name, and counts under its sort's too.
    """
    causes: dict[str, str] = {}
    for edit in edits:
        sort = edit.sort
        if sort == "word swap":
            words = text[edit.start : edit.end].lower(), edit.replacement.lower()
            names = [sort] if {*words} <= _ARTICLES else [sort, " -> ".join(words)]
        elif sort == "added phrase":
            names = [sort, f'adding "{edit.phrase}"']
        else:
            names = [_CAUSE_NAMES.get(edit.kind) or edit.kind.removeprefix(VARIATION)]
        causes |= dict.fromkeys(names, sort)
    return causes


def main_causes_of(text: str, edits: Sequence[Edit]) -> dict[str, str]:
    """Those that explain a flip.

    A small rewording beside a larger edit only rides along. One word swap or phrase is blamed by
    name only if it stands alone.
    """
    larger = [edit for edit in edits if edit.sort != "small rewording"] or edits
    causes = causes_of(text, larger)
    named = [name for name, sort in causes.items() if is_one_wording(name, sort)]
    if len(named) > 1 or len(set(causes.values())) > 1:
        return {name: sort for name, sort in causes.items() if name not in named}
    return causes


def is_one_wording(cause: str, sort: str) -> bool:
    return sort in ("word swap", "added phrase") and cause != sort


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    parts: list[str] = []
    position = 0
    for edit in sorted(edits):
        if not position <= edit.start <= edit.end <= len(text):
            raise ValueError(f"{edit} overlaps another edit or lies outside the text")
        parts += [text[position : edit.start], edit.replacement]
        position = edit.end
    return "".join([*parts, text[position:]])
