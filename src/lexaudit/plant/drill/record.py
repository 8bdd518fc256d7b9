"""What a drill found."""

from typing import Literal

from pydantic import ConfigDict, Field

from lexaudit.core.checks import Check, Result, Status
from lexaudit.core.record import Record
from lexaudit.plant.drill.options import Kind
from lexaudit.plant.manifest import MANIFEST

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


class Drill(Result):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    schema_version: Literal[1] = 1
    model: str
    revision: str | None
    command: tuple[str, ...] = Field(validation_alias="check", serialization_alias="check")
    """The check that was drilled."""
    control: Trial
    plants: tuple[Trial, ...]
    """Empty if the check gave no answer on the control."""
    asked_for: tuple[Kind, ...] = ()
    """The kinds that the user named, each of which has to be planted."""

    def having(self, *outcomes: Outcome) -> list[Trial]:
        return [trial for trial in (self.control, *self.plants) if trial.outcome in outcomes]

    @property
    def checks(self) -> list[Check]:
        """One for each copy."""
        return [self._check_of(trial) for trial in (self.control, *self.plants)]

    def _check_of(self, trial: Trial) -> Check:
        planted = len(self.plants) - len(self.having("not planted"))
        missed = ", ".join(one.copy_kind for one in self.having("missed"))
        outcomes: dict[Outcome, tuple[Status, str]] = {
            "passed": ("passed", ""),
            "caught": ("skipped", "An alarm proves nothing after a false one on the control.")
            if self.having("false alarm")
            else ("passed", ""),
            "false alarm": (
                "failed",
                "The check raised a false alarm on the control, so its other alarms prove nothing. "
                f"Have it pass the model itself, and leave README.md and {MANIFEST} out of what it "
                "compares.",
            ),
            "missed": (
                "failed",
                f"The check caught {len(self.having('caught'))} of {planted} plants, and "
                f"missed {missed}.",
            ),
            "no answer": (
                "incomplete",
                f"The check gave no answer on {trial.copy_kind}, as {trial.problem}; mend it, or "
                "raise --timeout.",
            ),
            "not planted": (
                "incomplete" if self.asked_for or not planted else "skipped",
                f"This model does not allow {trial.copy_kind}; choose another --plant.",
            ),
        }
        status, sentence = outcomes[trial.outcome]
        details = trial.change, *trial.output.splitlines()
        return Check(name=trial.copy_kind, status=status, sentence=sentence, details=details)
