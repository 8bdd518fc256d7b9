"""What a drill found."""

from typing import Literal

from lexaudit.core.record import Record
from lexaudit.plant.drill.options import Kind

Outcome = Literal["passed", "false alarm", "caught", "missed", "no answer", "not planted"]


class Trial(Record):
    """One copy, and what the check made of it."""

    copy_kind: Kind | Literal["control"]
    outcome: Outcome
    change: str
    """What the copy does differently, or why it could not be made."""
    check_exit_code: int | None = None
    seconds: float | None = None
    problem: str | None = None
    """Why the check gave no answer."""
    output: str = ""
    """The end of what the check printed."""


class Drill(Record):
    schema_version: Literal[1] = 1
    model: str
    revision: str | None
    check: tuple[str, ...]
    control: Trial
    plants: tuple[Trial, ...]
    """Empty if the check gave no answer on the control."""
    asked_for: tuple[Kind, ...] = ()
    """The kinds that the user named, each of which has to be planted."""

    def having(self, *outcomes: Outcome) -> list[Trial]:
        return [trial for trial in (self.control, *self.plants) if trial.outcome in outcomes]

    @property
    def exit_code(self) -> int:
        if self.having("false alarm", "missed"):
            return 1
        lacking = self.asked_for and self.having("not planted")
        return 3 if lacking or self.having("no answer") or not self.having("caught") else 0
