"""What `verify` checked, and how it came out."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import Field

from lexaudit.core.checks import Check, Gate, Result
from lexaudit.core.findings import Finding
from lexaudit.core.version import installed_versions


class Verification(Result):
    schema_version: Literal[1] = 1
    command: Literal["verify"] = "verify"
    model: str
    revision: str | None = None
    """The commit of a hub model."""
    path: Path | None = None
    """What to load: the model's folder, or the one file that was named. Set only on a pass."""
    model_digest: str | None = None
    """As in a scan's report. None if the lock was refused first, or a file could not be read."""
    lock: str
    lock_digest: str
    locked_source: str | None = None
    locked_revision: str | None = None
    key_digest: str | None = None
    """The SHA-256 of the public key's file."""
    tokenizer_only: bool
    checked_at: datetime
    versions: dict[str, str] = Field(default_factory=installed_versions)
    gate: Gate
    findings: tuple[Finding, ...] = ()

    @property
    def checks(self) -> tuple[Check, ...]:
        return self.gate.checks
