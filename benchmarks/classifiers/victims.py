"""The models under attack, and their test rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from benchmarks import students
from lexaudit.data.rows import Row
from lexaudit.models.classifier import Classifier
from lexaudit.models.load import load_classifier

NAMES = ("sms", *(f"sib-{code}" for code in students.SIB_LANGUAGES))


@dataclass
class Target:
    """A student of `benchmarks.students`, which saw only the training rows."""

    name: str
    data: Path

    @cached_property
    def folder(self) -> Path:
        return students.student(self.name, self.data)

    @cached_property
    def model(self) -> Classifier:
        return load_classifier(self.folder)

    @property
    def test_rows(self) -> list[Row]:
        return students.rows(self.name, "test", self.data)

    @property
    def attacked_rows(self) -> list[Row]:
        """Of the text messages only the spam, since that is what a sender would disguise."""
        rows = (row for row in self.test_rows if row.label != "ham")
        return [replace(row, index=at) for at, row in enumerate(rows)]
