"""The one versioned record that feeds every output format."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from lexaudit.core.attack_records import AttackSummary, Example, Queries
from lexaudit.core.checks import Check, Gate, Result, Status
from lexaudit.core.findings import Finding, ScannedModel, Severity
from lexaudit.core.marks import Marks
from lexaudit.core.scan_checks import by_model, scan_checks
from lexaudit.core.version import installed_versions


class Report(Result):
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
    def could_fail(self) -> bool:
        return bool(self.scanned) or self.limits_flips or self.min_accuracy is not None

    @property
    def limits_flips(self) -> bool:
        return self.max_flip_rate is not None or bool(self.max_class_flip_rates)

    @property
    def checks(self) -> list[Check]:
        """One for each scanned model and each gap in its scan, and then the attack's."""
        models = by_model(self.scanned, self.findings)
        checks = [one for model in models for one in scan_checks(*model, self.fail_on)]
        of_attack = self.gate.checks
        if self.attack and not of_attack:
            # An earlier format stored only what went wrong.
            status: Status = "passed" if self.limits_flips else "skipped"
            sentence = "It is within its limits." if self.limits_flips else "No limit was set."
            of_attack = (Check(name="flip rate", status=status, sentence=sentence),)
        return checks + [
            one.model_copy(update={"name": f"attack: {one.name}"}) for one in of_attack
        ]
