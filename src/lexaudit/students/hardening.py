"""What `harden` measured, and whether that counts as help."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, JsonValue

from lexaudit.core.attack_records import AttackSummary, Example
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.core.report import installed_versions

HARDENING_FILE = "hardening.json"
_SIGNIFICANCE = 0.05


class Change(Record):
    """How many of the same test rows gained a good property, and how many lost it."""

    gained: int
    lost: int

    @property
    def clear(self) -> bool:
        from scipy.stats import binomtest

        changed = self.gained + self.lost
        return bool(changed and binomtest(self.gained, changed).pvalue < _SIGNIFICANCE)

    @property
    def better(self) -> bool:
        return self.clear and self.gained > self.lost

    @property
    def worse(self) -> bool:
        return self.clear and self.gained < self.lost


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


def compare(before: Sequence[Example], after: Sequence[Example]) -> tuple[Change, Change]:
    """The change in correct rows, and in robust ones."""

    def change(pairs: list[tuple[bool, bool]]) -> Change:
        return Change(gained=pairs.count((False, True)), lost=pairs.count((True, False)))

    both = list(zip(before, after, strict=True))
    return (
        change([(_correct(old), _correct(new)) for old, new in both]),
        change([(_robust(old), _robust(new)) for old, new in both]),
    )


def _correct(example: Example) -> bool:
    return example.prediction == example.label


def _robust(example: Example) -> bool:
    return (example.tried and not example.counts) or example.cause == "untried"
