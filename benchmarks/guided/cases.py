"""The models and rows of the comparison, and the record of one side's result on a row."""

import json
import lzma
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks import students
from benchmarks.common import prepared, text_key
from benchmarks.guided import bags
from lexaudit.data.labels import match_labels
from lexaudit.data.read import read_rows
from lexaudit.data.rows import Row
from lexaudit.models.classifier import Classifier
from lexaudit.models.load import load_classifier

SST2_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


@dataclass(frozen=True)
class Outcome:
    text: str
    attacked: bool
    adversarial: str | None
    queries: int
    cpu: float = 0.0
    counts: bool = True
    """Whether the tool itself counts the flip, as TextAttack does every one."""
    swaps: bool = True
    """Whether it replaces a word by a synonym."""


@dataclass(frozen=True)
class Settings:
    budget: int = 10
    labels_only: bool = False

    @property
    def name(self) -> str:
        return f"lexaudit, budget {self.budget}" + (", labels only" if self.labels_only else "")


@dataclass(frozen=True)
class Case:
    name: str
    file: str
    rows: int
    ours: tuple[Settings, ...]
    peers: tuple[tuple[str, int | None, int], ...]
    """Each run's recipe, budget and number of rows."""
    student: str | None = None
    train: Callable[[Sequence[Row]], object] | None = None
    """Makes the model from the training rows beside `file`."""
    skip: int = 0
    """The rows before these served to train the model or to shape the rules."""

    def load(self, data: Path) -> tuple[Classifier, list[Row]]:
        if self.student:
            model = load_classifier(students.student(self.student, data))
            rows = students.rows(self.student, "test", data)[: self.rows]
        else:
            training = f"data/{self.file.replace('test', 'train')}"
            model = load_classifier(
                self.train(read_rows(prepared(data, training))) if self.train else SST2_MODEL
            )
            rows = read_rows(prepared(data, f"data/{self.file}"))[self.skip :][: self.rows]
            rows = [row for row in rows if text_key(row.text) not in _labelled_texts()]
        names = match_labels(rows, model.labels)
        return model, [Row(at, row.text, names[row.label]) for at, row in enumerate(rows)]


@cache
def _labelled_texts() -> set[str]:
    """The hashes of the texts that the naturalness models were fitted on."""
    files = Path(__file__).parents[2].glob("scripts/*_labels.jsonl.xz")
    lines = (line for file in files for line in lzma.decompress(file.read_bytes()).splitlines())
    return {json.loads(line)["text"] for line in lines}


def unlimited(**rows: int) -> tuple[tuple[str, None, int], ...]:
    return tuple((recipe, None, count) for recipe, count in rows.items())


CASES = {
    case.name: case
    for case in (
        Case(
            "sst2-100",
            "sst2/glue_dev_first100.jsonl.gz",
            100,
            ours=(Settings(),),
            peers=(
                *((recipe, 10, 100) for recipe in ("deletion", "random", "PWWS")),
                *unlimited(deletion=100, random=100, PWWS=100),
            ),
        ),
        Case(
            "sst2-500",
            "sst2/test.jsonl.gz",
            500,
            ours=(Settings(),),
            peers=unlimited(deletion=150),
        ),
        Case("sst2-last", "sst2/test.jsonl.gz", 819, (Settings(),), (), skip=1000),
        Case(
            "banking77",
            "banking77/test.jsonl.gz",
            1480,
            (Settings(),),
            (),
            train=bags.logistic,
            skip=1600,
        ),
        # A filter that learns from all 4,117 messages flips too seldom to give 100 flips to read.
        Case(
            "sms",
            "sms_spam/train.jsonl.gz",
            2400,
            ours=(Settings(),),
            peers=(),
            train=lambda rows: bags.bayes(rows[:100]),
            skip=100,
        ),
        Case(
            "imdb",
            "",
            100,
            ours=(Settings(),),
            peers=unlimited(deletion=100, random=100, PWWS=20),
            student="imdb",
        ),
        Case(
            "newsgroups",
            "",
            40,
            ours=(Settings(),),
            peers=unlimited(deletion=12, random=8, PWWS=3),
            student="newsgroups-6",
        ),
    )
}
