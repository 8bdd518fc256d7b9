"""What a scan reports."""

from typing import Literal

from lexaudit.core.record import Record
from lexaudit.core.severity import Severity


class Finding(Record):
    rule: str
    severity: Severity
    confidence: Literal["low", "medium", "high"]
    model: str
    file: str
    line: int | None = None
    """In `file`, where the rule knows it."""
    message: str
    tokens: tuple[str, ...] = ()
    as_written: str | None = None
    as_read: str | None = None
    remedy: str
    ignored_because: str | None = None


class Coverage(Record):
    """What one layer of evidence did for one model."""

    layer: str
    status: Literal["checked", "not-applicable", "left-out", "failed"]
    detail: str


class ScannedModel(Record):
    model: str
    revision: str | None = None
    """The commit of a hub model."""
    reference: str | None = None
    family: str | None = None
    files: tuple[str, ...] = ()
    coverage: tuple[Coverage, ...] = ()

    @property
    def complete(self) -> bool:
        return all(layer.status != "failed" for layer in self.coverage)
