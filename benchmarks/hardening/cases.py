"""The models that are hardened, with their rows."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import lexaudit
from benchmarks import students
from benchmarks.classifiers import victims
from benchmarks.guided.cases import SST2_MODEL
from benchmarks.rewordings import rewordings_of
from lexaudit.core.output import cache_folder
from lexaudit.data.rows import Row
from lexaudit.models.load import load_classifier

CASES = ("banking77", "snips", "sst2")


@dataclass(frozen=True)
class Case:
    name: str
    data: Path

    @cached_property
    def original(self) -> str:
        """DistilBERT for SST-2, and otherwise BERT-Tiny, trained as for BANKING77."""
        if self.name == "sst2":
            return SST2_MODEL
        if self.name in students.STUDENTS:
            return str(students.student(self.name, self.data))
        if not (folder := cache_folder("benchmarks", "hardening") / self.name).exists():
            lexaudit.train(self.rows("train"), students.BERT, folder, learning_rate=5e-4, epochs=8)
        return str(folder)

    def rows(self, part: str) -> list[Row]:
        found = victims.rows(self.name, part, self.data)
        return [replace(row, index=at) for at, row in enumerate(found)]

    def file(self, part: str, folder: Path) -> Path:
        lines = (json.dumps({"text": row.text, "label": row.label}) for row in self.rows(part))
        (path := folder / f"{part}.jsonl").write_text("\n".join(lines))
        return path

    @cached_property
    def rewordings(self) -> dict[str, list[str]]:
        """Of test rows, written by people or by a model that had no sight of lexaudit."""
        if self.name == "snips":
            return victims.noisy_snips(self.data)
        return rewordings_of(self.name, [row.text for row in self.rows("test")])


@dataclass(frozen=True)
class TuningCase(Case):
    """The rows that the original held out of its training file stand in for the test file."""

    def rows(self, part: str) -> list[Row]:
        holds = load_classifier(self.original).card.held_out.holds
        found = [row for row in super().rows("train") if holds(row.text) == (part == "test")]
        return [replace(row, index=at) for at, row in enumerate(found)]

    @cached_property
    def rewordings(self) -> dict[str, list[str]]:
        return rewordings_of("tuning", [row.text for row in self.rows("test")])
