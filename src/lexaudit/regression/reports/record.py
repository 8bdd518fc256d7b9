"""The versioned record of a comparison between two reports."""

from typing import Literal

from pydantic import Field

from lexaudit.core.attack_records import Example, Judgement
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


class ReportComparison(Record):
    schema_version: Literal[1] = 1
    old: ComparedRun
    new: ComparedRun
    rows: int
    paired: Paired
    gate: Judgement
    newly_flipping: tuple[Example, ...] = Field(repr=False)
    """As the new report has them."""

    @property
    def exit_code(self) -> int:
        return self.gate.exit_code
