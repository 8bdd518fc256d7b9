"""What six rewordings a row add to an audit, and whether the headline ranks models as they do."""

import argparse
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from math import atanh, sqrt, tanh

from scipy.stats import spearmanr

import lexaudit
from benchmarks import students
from benchmarks.classifiers import victims
from benchmarks.classifiers.readings import read, share
from benchmarks.classifiers.runs import folder, kept_run, pair_of
from benchmarks.rewordings import rewordings_of
from lexaudit.core.marks import Marks
from lexaudit.core.report import Report
from lexaudit.data.rows import Row
from lexaudit.gate.review import marked
from lexaudit.models.helpers.handle import remembering_helpers

Table = Iterator[Sequence[object]]

_RANKED_ROWS = 150
_FEW_SHOT = {"banking77": 1500, "snips": 140}


def rewordings(options: argparse.Namespace) -> Table:
    """A row counts only if its leading flip was read and is real, so the last rate is a floor."""
    yield (
        *("Rows", "Flipped by rewordings", "By variations", "By the search", "By any"),
        *("Headline", "Unread", "Leading flip is real"),
    )
    for name in ("banking77", "sst2"):
        model = partial(victims.trained, "words", victims.rows(name, "train", options.data))
        rows, written = _reworded(name, options)
        settings = {"rewordings": _as_file(name, written)}
        report = kept_run(f"audit-{name}", options, model, rows, lexaudit.audit, **settings)
        tried = [row for row in report.examples if row.tried]
        flipped = [row for row in tried if row.outcome == "flipped"]
        pairs = read(pair_of(row, row) for row in flipped)
        raw = {one.method: one.raw_flip_rate.count for one in report.attack.methods}
        yield (
            name,
            *(f"{raw[one] / len(tried):.0%}" for one in ("paraphrase", "variations", "guided")),
            f"{len(flipped) / len(tried):.0%}",
            _headline(report),
            len(flipped) - len(pairs),
            share(sum(pair.is_real for pair in pairs), len(tried)),
        )


def ranking(options: argparse.Namespace) -> Table:
    yield (
        "Task",
        "Model",
        "Default headline",
        "Without the case variations",
        "Flipped by held-out rewordings",
    )
    for task in ("banking77", "snips"):
        rows, written = _reworded(task, options)
        file, rates = _as_file(task, written), []
        with remembering_helpers():
            for name, model in _models(task, options).items():
                ours = kept_run(
                    f"{task}-{name}", options, model, rows[:_RANKED_ROWS], lexaudit.audit
                )
                settings = {"method": "paraphrase", "rewordings": file}
                theirs = kept_run(f"{task}-{name}-held-out", options, model, rows, **settings)
                uncased = marked(ours, Marks(excluded_causes=("lower-case", "upper-case")))
                held_out = theirs.attack.raw_flip_rate.value
                rates.append(
                    (ours.attack.flip_rate.value, uncased.attack.flip_rate.value, held_out)
                )
                yield task, name, _headline(ours), f"{rates[-1][1]:.0%}", f"{held_out:.1%}"
        *headlines, held_out = zip(*rates, strict=True)
        yield task, "Rank correlation", *(_correlation(one, held_out) for one in headlines), ""


def _models(task: str, options: argparse.Namespace) -> dict[str, Callable[[], object]]:
    training = victims.rows(task, "train", options.data)
    models = {name: partial(victims.trained, name, training) for name in victims.MODELS}
    models["words, few rows"] = partial(victims.trained, "words", training[: _FEW_SHOT[task]])
    if task in students.STUDENTS:
        models["BERT-Tiny"] = partial(students.student, task, options.data)
    # Each model is needed twice.
    return {name: cache(make) for name, make in models.items()}


def _reworded(name: str, options: argparse.Namespace) -> tuple[list[Row], dict[str, list[str]]]:
    rows = {row.text: row for row in victims.rows(name, "test", options.data)}
    written = victims.noisy_snips(options.data) if name == "snips" else rewordings_of(name, [*rows])
    return [row for text, row in rows.items() if text in written], written


def _as_file(name: str, written: Mapping[str, Sequence[str]]) -> str:
    path = folder() / f"{name}-rewordings.jsonl"
    lines = (json.dumps({"text": text, "rewordings": own}) for text, own in written.items())
    path.write_text("\n".join(lines))
    return str(path)


def _headline(report: Report) -> str:
    rate = report.attack.flip_rate
    return f"{rate.value:.0%} ({rate.low:.0%} to {rate.high:.0%})"


def _correlation(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """Spearman's, with Fisher's 95% interval."""
    found = spearmanr(ours, theirs).statistic
    centre, reach = atanh(min(found, 0.999)), 1.96 * sqrt(1.06 / (len(ours) - 3))
    return f"{found:.2f} ({tanh(centre - reach):.2f} to {tanh(centre + reach):.2f})"
