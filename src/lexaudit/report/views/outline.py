"""What a result says, in a form that the terminal, Markdown and HTML can each lay out."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lexaudit.core.checks import Check, exit_code_of
from lexaudit.core.wording import count

Tone = Literal["bad", "warn", "good", "unknown"]
Facts = Sequence[tuple[str, str | None]]
"""Names with their values. One with no value is left out."""

_REASONS_SHOWN = 4
_TITLES: dict[int, tuple[Tone, str]] = {
    0: ("good", "Passed"),
    1: ("bad", "Failed"),
    3: ("unknown", "Incomplete"),
}


class Quote(str):
    """Text to show exactly, such as a command or a user's row. It is never wrapped."""


@dataclass(frozen=True)
class Statement:
    """A title and its reasons, with the tone to show them in."""

    tone: Tone
    title: str
    detail: str


@dataclass(frozen=True)
class ListItem:
    """A finding, a flip or a step."""

    text: str
    details: Facts = ()
    label: str = ""


@dataclass(frozen=True)
class Section:
    """Its parts are shown in this order. A section with none is left out."""

    title: str = ""
    facts: Facts = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    long_columns: int = 0
    """How many of the last columns a terminal must put under their row."""
    items: Sequence[ListItem] = ()
    steps: Sequence[ListItem] = ()
    notes: Sequence[str] = ()

    def __bool__(self) -> bool:
        return any((filled(self.facts), self.rows, self.items, self.steps, self.notes))


@dataclass(frozen=True)
class Outline:
    command: str
    verdict: Statement
    sections: Sequence[Section]


def filled(facts: Facts) -> list[tuple[str, str]]:
    return [(name, value) for name, value in facts if value]


def verdict_of(checks: Sequence[Check], passed: str = "") -> Statement:
    """Why checks failed or are incomplete. If none is, `passed` or else their own sentences."""
    code = exit_code_of(checks)
    wanted = ("failed", "incomplete") if code else () if passed else ("passed",)
    reasons = [one.sentence for status in wanted for one in checks if one.status == status]
    said = list(dict.fromkeys(filter(None, reasons)))
    if more := len(said[_REASONS_SHOWN:]):
        said[_REASONS_SHOWN:] = [f"--format junit lists {count(more, 'more reason')}."]
    return Statement(*_TITLES[code], " ".join(said) or passed)


def done(detail: str) -> Statement:
    """For a command that makes something, and tests nothing."""
    return Statement("good", "Done", detail)


def command_line(*arguments: object) -> Quote:
    return Quote(shlex.join(["lexaudit", *map(str, arguments)]))


def with_commit(model: str, commit: str | None) -> Quote:
    return Quote(model + (f" (commit {commit})" if commit and commit not in model else ""))


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else type(text)(text[:longest] + "…")
