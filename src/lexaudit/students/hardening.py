"""What `harden` measured, and whether that counts as help."""

from typing import Literal

from pydantic import Field, JsonValue

from lexaudit.attack.paired import Change
from lexaudit.core.attack_records import AttackSummary
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.core.report import installed_versions

HARDENING_FILE = "hardening.json"


class Standing(Record):
    accuracy: Rate
    flip_rate: Rate
    raw_flip_rate: Rate

    @classmethod
    def of(cls, summary: AttackSummary) -> "Standing":
        return cls(
            accuracy=summary.clean_accuracy or Rate.of(0, 0),
            flip_rate=summary.flip_rate if summary.meaning_checked else Rate.of(0, 0),
            raw_flip_rate=summary.raw_flip_rate,
        )


class Hardening(Record):
    schema_version: Literal[1] = 1
    model: str
    method: str
    settings: dict[str, JsonValue]
    versions: dict[str, str] = Field(default_factory=installed_versions)
    training_rows: int
    adversarial_rows: int
    test_rows: int
    maybe_seen_before: int
    """Test rows that the original model's own training may have used."""
    before: Standing
    after: Standing
    correct: Change
    robust: Change
    """Of rows classified correctly and not flipped with their meaning kept."""

    @property
    def helped(self) -> bool:
        return self.robust.better
