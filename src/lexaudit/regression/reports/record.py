"""The versioned record of a comparison between two reports."""

from typing import Literal

from pydantic import Field

from lexaudit.core.attack_records import Example
from lexaudit.core.checks import Check, Gate, Result
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.gate.paired import Paired


class ComparedRun(Record):
    """One report's own figures."""

    report: str
    model: str
    revision: str | None
    accuracy: Rate | None
    flip_rate: Rate
    thresholds: dict[str, float]
    marked_flips: int


class ReportComparison(Result):
    schema_version: Literal[2] = 2
    old: ComparedRun
    new: ComparedRun
    rows: int
    paired: Paired
    gate: Gate
    newly_flipping: tuple[Example, ...] = Field(repr=False)
    """As the new report has them."""

    @property
    def checks(self) -> tuple[Check, ...]:
        return self.gate.checks
