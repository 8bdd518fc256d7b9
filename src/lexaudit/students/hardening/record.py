"""What `harden` did and measured, and whether that counts as help."""

from pathlib import Path
from typing import Literal

from pydantic import Field, JsonValue

from lexaudit.core.checks import Check, Gate, Result
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.core.report import installed_versions
from lexaudit.gate.paired import Change, Paired


class Standing(Record):
    """One model's figures: its accuracy, and the flips that a fresh attack finds."""

    accuracy: Rate
    """With no labels, the share of rows that are decided as the original decides them."""
    flip_rate: Rate
    raw_flip_rate: Rate


class BeforeAndAfter(Record):
    """The flip rate under some edits, for the original and for the new model."""

    before: Rate
    after: Rate
    robust: Change
    """The rows that stopped flipping, and those that began to."""


class Training(Record):
    steps: int
    epochs: int
    learning_rate: float
    edited_texts: int
    distilled_from: str | None = None
    checkpoints: JsonValue = None
    kept: JsonValue = None
    """Version 2 chose among checkpoints."""


class Hardening(Result):
    """The fields with defaults are those that an earlier version lacks."""

    schema_version: Literal[1, 2, 3] = 3
    model: str
    method: str
    settings: dict[str, JsonValue]
    versions: dict[str, str] = Field(default_factory=installed_versions)
    training_rows: int
    adversarial_rows: int
    """The user's rewordings of training rows, and flips that a search found in them."""
    test_rows: int
    """The rows that were attacked. Accuracy and unseen edits are measured on more."""
    maybe_seen_before: int
    """Of those, the rows that the original model's own training may have used."""
    before: Standing
    after: Standing
    correct: Change
    robust: Change
    """Of rows classified correctly and not flipped by the attack."""
    labelled: bool = True
    """Whether the accuracy is by labels."""
    paired: Paired | None = None
    unseen: BeforeAndAfter | None = None
    """By any of the edits that training never saw."""
    unseen_by_kind: dict[str, BeforeAndAfter] = {}
    by_cause: dict[str, BeforeAndAfter] = {}
    """By each cause in the attack's report."""
    labels_alone: BeforeAndAfter | None = None
    """By the same attack, when it is given no scores."""
    worse_classes: dict[str, Change] = {}
    reserved: BeforeAndAfter | None = None
    """Version 2's test, with a tenth of the thesaurus."""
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
