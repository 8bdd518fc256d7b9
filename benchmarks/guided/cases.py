"""The benchmark's models, each with rows to fit the rating on and rows to test it on."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from benchmarks.common import prepared, text_key
from benchmarks.guided import bags
from benchmarks.guided.runs import LABELS, read_lines
from lexaudit.data.read import read_rows
from lexaudit.data.rows import Row
from lexaudit.lexicon.sentences import count_words

SST2_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

Part = Literal["training", "test"]
ROWS: dict[Part, int] = {"training": 200, "test": 300}
_MOST_WORDS = 45
_DATELINE = re.compile(r"\A.{0,60}?\(Reuters\) - ")
_FIRST_SENTENCE = re.compile(r"[A-Z].{40,}?[a-z]{3}\.(?= [A-Z]|\Z)")


@dataclass(frozen=True)
class Outcome:
    """One tool's result on one row."""

    text: str
    attacked: bool
    adversarial: str | None
    queries: int
    cpu: float = 0.0


@dataclass(frozen=True)
class Case:
    name: str
    training: str
    test: str | None = None
    """Without one, the test rows are split off the training file."""
    train: Callable[[Sequence[Row]], object] | None = bags.logistic
    """Makes the model from the training rows that are left. None stands for DistilBERT."""
    cut: Callable[[str], str] = str
    """Takes the part of a text that is attacked."""
    skip: int = 0
    """The test rows before these helped to shape the rewording rules."""

    def rows(self, data: Path, part: Part) -> list[Row]:
        """No label that the rating's network learnt from is on any of them."""
        if part == "test" and self.test:
            return _unlabelled(self._read(data, self.test, self.skip))[: ROWS[part]]
        start = 0 if part == "training" else ROWS["training"]
        return _unlabelled(self._read(data, self.training))[start:][: ROWS[part]]

    def model(self, data: Path) -> object:
        if self.train is None:
            return SST2_MODEL
        attacked = {row.text for part in ROWS for row in self.rows(data, part)}
        return self.train([r for _, r in self._read(data, self.training) if r.text not in attacked])

    def _read(self, data: Path, name: str, skip: int = 0) -> list[tuple[str, Row]]:
        """Short texts that have one label, each after the hash of its whole row, in that order."""
        rows = read_rows(prepared(data, f"data/{name}.jsonl.gz"))[skip:]
        found = {self.cut(row.text): (text_key(row.text), row) for row in rows}
        labels = defaultdict(set)
        for row in rows:
            labels[self.cut(row.text)].add(row.label)
        return [
            (key, replace(row, text=text))
            for text, (key, row) in sorted(found.items(), key=lambda item: item[1][0])
            if len(labels[text]) == 1 and 0 < count_words(text) <= _MOST_WORDS
        ]


def _unlabelled(rows: Sequence[tuple[str, Row]]) -> list[Row]:
    return [row for key, row in rows if key not in _labelled_texts()]


@cache
def _labelled_texts() -> set[str]:
    return {line["text"] for file in LABELS.glob("*.jsonl.xz") for line in read_lines(file)}


def _headline(article: str) -> str:
    return article.partition("\n")[0].strip()


def _lead(article: str) -> str:
    found = _FIRST_SENTENCE.match(_DATELINE.sub("", article.partition("\n")[2].strip()))
    return found[0] if found else ""


CASES = {
    case.name: case
    for case in (
        # DistilBERT has learnt the training file by heart, so the development file stands for it.
        Case("films", "sst2/dev", "sst2/test", train=None, skip=1000),
        Case("restaurants", "semeval2014/restaurants_train", "semeval2014/restaurants_test"),
        Case("bank", "banking77/train", "banking77/test", skip=1600),
        Case("assistant", "clinc150/train"),
        # A filter that learns from all the messages hardly ever flips.
        Case("sms", "sms_spam/train", "sms_spam/test", lambda rows: bags.bayes(rows[:100])),
        Case("headlines", "fakenews_isot/train", "fakenews_isot/test", cut=_headline),
        Case("news", "fakenews_isot/train", "fakenews_isot/test", cut=_lead),
        Case("queries", "orcas/queries"),
    )
}
