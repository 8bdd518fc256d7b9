"""The models under attack, and their test rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from benchmarks import students
from benchmarks.common import text_key
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.runner.run import run_attack
from lexaudit.core.attack_records import Example
from lexaudit.core.output import cache_folder
from lexaudit.core.version import __version__
from lexaudit.data.rows import Row
from lexaudit.models.classifier import Classifier
from lexaudit.models.load import load_classifier

NAMES = ("sms", *(f"sib-{code}" for code in students.SIB_LANGUAGES))
_ROWS = {"sms": 115, "sib-de": 204}


@dataclass
class Target:
    """A student of `benchmarks.students`, which saw only the training rows."""

    name: str
    data: Path
    fresh: bool = False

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
        return [replace(row, index=at) for at, row in enumerate(rows)][: _ROWS.get(self.name, 100)]

    def attack(self, rows: int | None = None, **options: object) -> list[Example]:
        """By default at a budget of 10, on the first rows. Kept in the cache."""
        key = text_key(repr((self.model.fingerprint(), __version__, rows, options)))
        path = cache_folder("benchmarks", "classifiers") / f"{self.name}-{key}.jsonl"
        if self.fresh or not path.exists():
            settings = AttackOptions(**{"budget": 10, **options})
            run = run_attack(self.model, self.attacked_rows[:rows], settings)
            path.write_text("".join(f"{row.model_dump_json()}\n" for row in run.examples), "utf-8")
        return list(map(Example.model_validate_json, path.read_bytes().splitlines()))
