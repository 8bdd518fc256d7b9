"""What `harden` did and measured, and whether that counts as help."""

from pathlib import Path
from typing import Literal

from pydantic import Field, JsonValue

from lexaudit.core.attack_records import AttackSummary
from lexaudit.core.checks import Check, Gate, Result
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.core.report import installed_versions
from lexaudit.gate.paired import Change, Paired


class Standing(Record):
    accuracy: Rate
    """With no labels, the share of rows that are decided as the original decides them."""
    flip_rate: Rate
    raw_flip_rate: Rate

    @classmethod
    def of(cls, accuracy: Rate, summary: AttackSummary) -> "Standing":
        return cls(
            accuracy=accuracy, flip_rate=summary.flip_rate, raw_flip_rate=summary.raw_flip_rate
        )


class JudgedWeights(Record):
    """The weights at one point of training, as the validation rows judge them."""

    step: int
    share: float = 1.0
    """How far it lies from the original weights towards that step's."""
    accuracy_loss: float
    flips: int
    """Random edits of validation rows that change its decision."""


class Training(Record):
    steps: int
    epochs: int
    learning_rate: float
    edited_texts: int
    """Up to the step that was kept."""
    checkpoints: tuple[JudgedWeights, ...]
    kept: JudgedWeights


class ReservedTest(Record):
    """All flips, doubtful ones too, by the edits that training never saw."""

    before: Rate
    after: Rate
    robust: Change


class Hardening(Result):
    """The fields with defaults are those that version 1 lacks."""

    schema_version: Literal[1, 2] = 2
    model: str
    method: str
    settings: dict[str, JsonValue]
    versions: dict[str, str] = Field(default_factory=installed_versions)
    training_rows: int
    adversarial_rows: int
    """Flips that a search found in training rows, and that were trained on."""
    test_rows: int
    """The rows that were attacked. Accuracy may be measured on more."""
    maybe_seen_before: int
    """Of those, the rows that the original model's own training may have used."""
    before: Standing
    after: Standing
    correct: Change
    robust: Change
    """Of rows classified correctly and not flipped with their meaning kept."""
    labelled: bool = True
    """Whether the accuracy is by labels."""
    paired: Paired | None = None
    reserved: ReservedTest | None = None
    training: Training | None = None
    gate: Gate = Gate()

    @property
    def helped(self) -> bool:
        return self.robust.better and self.exit_code == 0

    @property
    def checks(self) -> tuple[Check, ...]:
        return self.gate.checks


class Augmentation(Result):
    """The rows that were written for a model that its owner must train."""

    model: str
    method: str
    rows: int
    edited_rows: int
    own_answers: int
    """Rows with no label, which took the model's answer."""


def reports_folder(out: Path) -> Path:
    """Beside the model and not in it, so that sharing the model shares none of the rows."""
    out = out if out.name not in ("", "..") else out.resolve()
    return out.with_name(f"{out.name}-report")
