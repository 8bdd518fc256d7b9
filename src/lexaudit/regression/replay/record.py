"""What a replay found."""

from typing import Literal

from pydantic import Field

from lexaudit.core.checks import Check, Gate, Result, Status
from lexaudit.core.record import Record
from lexaudit.core.report import installed_versions
from lexaudit.regression.replay.known import KnownFlip

Fate = Literal["fixed", "still flips", "now wrong", "unanswered"]


class ReplayedFlip(Record):
    flip: KnownFlip
    """In this model's spelling, and with the thresholds that it was judged at."""
    outcome: Fate
    """`now wrong` is of the unedited text."""
    prediction: str | None
    adversarial_prediction: str | None
    problem: str | None = None
    """Why the model gave no answer."""

    @property
    def sentence(self) -> str:
        return {
            "fixed": "Fixed",
            "still flips": f"Still flips: {self.prediction} -> {self.adversarial_prediction}",
            "now wrong": f"The original is now {self.prediction}, not {self.flip.label}",
            "unanswered": f"No answer: {self.problem}",
        }[self.outcome]


class Replay(Result):
    schema_version: Literal[1] = 1
    model: str
    revision: str | None = None
    sources: tuple[str, ...]
    tolerance: float
    thresholds: dict[str, float] = {}
    queries: int = 0
    counts: dict[Fate, int]
    rejected: int
    """Flips left out, since a review rejected them."""
    doubtful: int
    """And since they read unnaturally."""
    reacted: bool = True
    """False if the model gave much the same answer to every text, so that `fixed` shows nothing."""
    gate: Gate
    versions: dict[str, str] = Field(default_factory=installed_versions)
    flips: tuple[ReplayedFlip, ...] = Field(repr=False)

    def having(self, *outcomes: Fate) -> list[ReplayedFlip]:
        return [one for one in self.flips if one.outcome in outcomes]

    @property
    def checks(self) -> tuple[Check, ...]:
        """The gate's, and then one for each flip."""
        failed = bool(self.gate.failures)
        return *self.gate.checks, *(self._check_of(one, failed) for one in self.flips)

    def _check_of(self, one: ReplayedFlip, failed: bool) -> Check:
        status: Status
        status, more = ("failed", "") if failed else ("skipped", " (tolerated)")
        if one.outcome == "unanswered":
            status, more = "incomplete", ""
        elif one.outcome == "fixed":
            constant = ", but the model answers every text alike"
            status, more = ("passed", "") if self.reacted else ("skipped", constant)
        name = " ".join(["flip", *filter(None, one.flip.key)]) + f": {one.flip.text[:50]}"
        texts = one.flip.text[:2000], one.flip.adversarial[:2000]
        return Check(name=name, status=status, sentence=one.sentence + more, details=texts)
