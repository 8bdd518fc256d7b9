"""The one versioned record that feeds every output format."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from lexaudit.core.attack_records import AttackSummary, Example, Queries
from lexaudit.core.checks import Gate
from lexaudit.core.findings import Finding, ScannedModel, Severity
from lexaudit.core.marks import Marks
from lexaudit.core.record import Record
from lexaudit.core.version import installed_versions


class Report(Record):
    schema_version: Literal[3] = 3
    command: Literal["audit", "scan", "attack"]
    model: str
    model_hash: str | None = None
    revision: str | None = None
    """The commit of the hub model that was attacked."""
    checked_at: datetime | None = None
    """When the scan ended."""
    data_hash: str | None = None
    seed: int | None = None
    settings: dict[str, JsonValue] = {}
    versions: dict[str, str] = Field(default_factory=installed_versions)
    fail_on: Severity = Severity.MEDIUM
    max_flip_rate: float | None = None
    max_class_flip_rates: dict[str, float] = {}
    min_accuracy: float | None = None
    gate: Gate = Gate()
    """The checks of the attack."""
    marks: Marks = Marks()
    """The review that the rates allow for."""
    scanned: tuple[ScannedModel, ...] = ()
    findings: tuple[Finding, ...] = ()
    attack: AttackSummary | None = None
    queries: Queries = Queries()
    examples: tuple[Example, ...] = Field(default=(), exclude=True, repr=False)
    """Stored apart, in examples.jsonl."""

    @property
    def failing_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fails_at(self.fail_on)]

    @property
    def complete(self) -> bool:
        """Whether every check that applies was carried out."""
        return not self.gate.gaps and all(model.complete for model in self.scanned)

    @property
    def exit_code(self) -> int:
        if self.failing_findings or self.gate.failures:
            return 1
        return 0 if self.complete else 3
