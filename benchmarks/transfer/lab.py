"""Running and caching the measurements that the tables draw on."""

import hashlib
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import lexaudit
from benchmarks.common import code_hash, was_attacked
from benchmarks.students import STUDENTS, precision_for, rows, student
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.runner.run import run_attack
from lexaudit.core.attack_records import Curve, Flip, WordProfile
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.core.output import cache_folder, write_whole
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.data.rows import Row
from lexaudit.judge.judge import Judge, JudgeTools
from lexaudit.judge.options import JudgeOptions
from lexaudit.lexicon.words import find_words
from lexaudit.models.classifier import Classifier
from lexaudit.models.decision import Decision
from lexaudit.models.load import load_classifier

HARDENED = "-hardened"
_LETTERS = re.compile(r"[^\W\d_]+")
Stored = TypeVar("Stored", bound=Record)


class Result(Record):
    rows: tuple[tuple[str, tuple[Edit, ...]], ...]
    """Each attacked text, with the edits that flipped it, if any did."""
    curves: tuple[Curve, ...]
    notes: tuple[str, ...]
    profile: WordProfile | None
    raw: Rate
    raw_by_label: dict[str, Rate]
    raw_where_read_whole: Rate
    replaced: float
    """The mean fraction of a text's words that were replaced, in rows that held too."""
    seconds: float
    """CPU time of the whole run, its profile included."""
    seconds_after_profile: float

    @property
    def by_direction(self) -> list[Rate]:
        return [rate for _, rate in sorted(self.raw_by_label.items())]


class Accuracy(Record):
    rate: Rate
    seconds_a_row: float


@dataclass(frozen=True)
class Lab:
    data_folder: Path

    def test_rows(self, name: str, count: int, label: str | None = None) -> list[Row]:
        every = rows(STUDENTS[name.removesuffix(HARDENED)][0], "test", self.data_folder)
        return [row for row in every if label in (None, row.label)][:count]

    def model(self, name: str) -> Classifier:
        if name.endswith(HARDENED):
            return load_classifier(self._hardened(name.removesuffix(HARDENED)))
        return load_classifier(student(name, self.data_folder))

    def accuracy(self, name: str, count: int = 2000) -> Accuracy:
        def measure() -> Accuracy:
            model, some = self.model(name), self.test_rows(name, count)
            started = time.process_time()
            answers = map(Decision().answer, model.predict([row.text for row in some]))
            seconds = time.process_time() - started
            correct = sum(one.label == row.label for one, row in zip(answers, some, strict=True))
            return Accuracy(rate=Rate.of(correct, len(some)), seconds_a_row=seconds / len(some))

        with precision_for(name):
            return self.cached(Accuracy, (name, count), measure)

    def attack(self, name: str, count: int, label: str | None = None, **options: Any) -> Result:
        """Attack the first `count` test rows: by default with word scores, and judging no flip."""
        options = {"method": "word-score", "meaning_model": None, **options}

        def measure() -> Result:
            model = self.model(name)
            sent = _overhear(model)
            started = time.process_time()
            run = run_attack(model, self.test_rows(name, count, label), AttackOptions(**options))
            seconds = time.process_time() - started
            tried = [one for one in run.examples if was_attacked(one)]
            flipped = Counter(one.label for one in tried if one.outcome == "flipped")
            whole = [one for one in tried if model.window(one.text)[1] == len(one.text)]
            return Result(
                rows=[(one.text, one.edits if one.outcome == "flipped" else ()) for one in tried],
                curves=run.summary.methods[0].curves,
                notes=run.summary.methods[0].notes,
                profile=run.summary.profile,
                raw=Rate.of(flipped.total(), len(tried)),
                raw_by_label={
                    label: Rate.of(flipped[label], total)
                    for label, total in Counter(one.label for one in tried).items()
                },
                raw_where_read_whole=Rate.of(
                    sum(one.outcome == "flipped" for one in whole), len(whole)
                ),
                replaced=_replaced([one.text for one in tried], sent),
                seconds=seconds,
                seconds_after_profile=run.cpu_seconds["search"] + run.cpu_seconds.get("model", 0),
            )

        with precision_for(name):
            return self.cached(Result, (name, count, label, sorted(options.items())), measure)

    def kept(self, result: Result, count: int) -> Rate:
        """Of a run's first rows, those with a flip that kept its meaning. Judging is slow."""
        rows = result.rows[:count]

        def measure() -> Rate:
            judge = Judge(JudgeTools(JudgeOptions()), [text for text, _ in rows], "everyday")
            flips = [
                (text, Flip(adversarial=apply_edits(text, edits), edits=edits))
                for text, edits in rows
                if edits
            ]
            return Rate.of(sum(bool(one.meaning_kept) for one in judge.judge(flips)), len(rows))

        return self.cached(Rate, (rows, code_hash("judge")), measure)

    def _hardened(self, name: str) -> Path:
        folder = cache_folder("benchmarks", "students") / f"{name}{HARDENED}"
        if not folder.exists():
            training = rows(STUDENTS[name][0], "train", self.data_folder)[:5000]
            # The paper trains on every flip, whatever became of its meaning or the accuracy.
            recipe = {"method": "word-score", "meaning_model": None, "max_accuracy_loss": 1}
            lexaudit.harden(student(name, self.data_folder), training, folder, **recipe)
        return folder

    def cached(self, kind: type[Stored], key: object, measure: Callable[[], Stored]) -> Stored:
        digest = hashlib.sha256(repr((kind.__name__, key)).encode()).hexdigest()[:16]
        path = cache_folder("benchmarks", "transfer") / f"{digest}.json"
        if not path.exists():
            write_whole(path, measure().model_dump_json())
        return kind.model_validate_json(path.read_text())


def _overhear(model: Any) -> list[str]:
    """The texts that a model is sent from now on. A report keeps no edit that failed to flip."""
    sent: list[str] = []
    predict = model.predict

    def noting(texts: Sequence[str]) -> Any:
        sent.extend(texts)
        return predict(texts)

    model.predict = noting
    return sent


def _replaced(texts: list[str], sent: list[str]) -> float:
    """A text with words replaced is known by all that lies between its words."""
    by_gaps = defaultdict(list)
    for text in sent:
        by_gaps[_LETTERS.sub("a", text)].append(text)
    shares = []
    for text in texts:
        counts = [
            sum(map(str.__ne__, _LETTERS.findall(text), _LETTERS.findall(edited)))
            for edited in by_gaps[_LETTERS.sub("a", text)]
        ]
        shares.append(max(counts, default=0) / max(1, len(find_words(text))))
    return sum(shares) / max(1, len(shares))


def pooled(rates: list[Rate]) -> Rate:
    return Rate.of(sum(rate.count for rate in rates), sum(rate.total for rate in rates))


def table(header: list[str], lines: list[list[Any]]) -> str:
    cells = [header, ["---"] * len(header), *([_cell(one) for one in line] for line in lines)]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _cell(value: Any) -> str:
    if not isinstance(value, Rate):
        return str(value)
    if value.value is None:
        return "no rows"
    return f"{value.value:.1%} ({100 * value.low:.0f}-{100 * value.high:.0f}, n={value.total:,})"
