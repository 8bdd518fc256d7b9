"""The adversary's search on a toxicity filter and a spam filter, beside DeepWordBug."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import lexaudit
from benchmarks import students
from benchmarks.classifiers.readings import Pair, read, share
from benchmarks.classifiers.runs import kept_run, pair_of
from benchmarks.guided.peer import Peer
from lexaudit.core.report import Report
from lexaudit.data.read import read_rows
from lexaudit.data.rows import Row
from lexaudit.models.load import load_classifier

Table = Iterator[Sequence[object]]

TOXIC_BERT = "unitary/toxic-bert"
_SPAM_READ = 50


def toxic(options: argparse.Namespace) -> Table:
    """The model is not told the labels, and the rates are of the comments labelled `toxic`."""
    yield "Run", "Exit code", "Lost a flag", "Lost every flag", "Of those, understood", "Queries"
    labelled = read_rows(options.comments) if options.comments else []
    rude = {row.text for row in labelled if row.label == "toxic"}
    rows = [replace(row, label=None) for row in labelled]
    runs = {
        "default": ("`audit`", lambda: TOXIC_BERT, {}),
        "15": ("`audit --budget 15`", lambda: TOXIC_BERT, {"budget": 15}),
        "cleaned": ("The same, behind `clean_text`", _cleaned, {"budget": 15, "flag_at": 0.5}),
    }
    for name, (title, model, own) in runs.items() if rows else ():
        own = {"max_flip_rate": "evasions=0.2", **own}
        report = kept_run(f"toxic-{name}", options, model, rows, lexaudit.audit, **own)
        flagged = [row for row in report.examples if row.flags and row.text in rude]
        lost = [[flip for _, flip in row.all_flips() if flip.evaded] for row in flagged]
        wholly = [
            Pair(row.text, str(max(past, key=lambda one: one.strength).adversarial), "toxic")
            for row, flips in zip(flagged, lost, strict=True)
            if (past := [flip for flip in flips if flip.adversarial_prediction == "none"])
        ]
        yield (
            *(title, report.exit_code, f"{sum(map(bool, lost))} of {len(flagged)}"),
            *(share(len(wholly), len(flagged)), _understood(wholly), f"{report.queries.total:,}"),
        )


def _cleaned() -> Callable[[list[str]], object]:
    from transformers import pipeline

    model = pipeline("text-classification", TOXIC_BERT, top_k=None, batch_size=16)
    return lambda texts: [
        {one["label"]: one["score"] for one in scores}
        for scores in model([lexaudit.clean_text(text) for text in texts])
    ]


def spam(options: argparse.Namespace) -> Table:
    yield "Search", "Evaded", "Understood, of those read", "Queries a flip"
    rows = spam_rows("test", options)
    model = partial(students.student, "sms", options.data)
    runs = {
        "100": ("`audit --budget 100`", lexaudit.audit, {"budget": 100}),
        "default": ("`audit`", lexaudit.audit, {}),
        "characters": (
            "`characters`, budget 100",
            lexaudit.attack,
            {"method": "characters", "budget": 100},
        ),
    }
    for name, (title, verb, own) in runs.items():
        report = kept_run(f"spam-{name}", options, model, rows, verb, threat="adversary", **own)
        tried = [row for row in report.examples if row.tried]
        pairs = [pair_of(row, row) for row in tried if row.outcome == "flipped"]
        understood = _understood(pairs, _SPAM_READ) if name == "100" else ""
        yield title, share(len(pairs), len(tried)), understood, _cost(report, len(pairs))
    if peer := Peer.of(options):
        theirs = peer.run("sms", load_classifier(model()), rows, "DeepWordBug", None)
        flips, attacked = (
            sum(bool(one.adversarial) for one in theirs),
            sum(one.attacked for one in theirs),
        )
        cost = sum(one.queries for one in theirs) / flips
        yield "DeepWordBug, no limit", share(flips, attacked), "", f"{cost:.1f}"


def spam_rows(part: str, options: argparse.Namespace) -> list[Row]:
    rows = (row for row in students.rows("sms", part, options.data) if row.label == "spam")
    return [replace(row, index=at) for at, row in enumerate(rows)]


def _understood(pairs: Sequence[Pair], most: int | None = None) -> str:
    found = read(pairs, most)
    return share(sum(pair.keeps_label for pair in found), len(found))


def _cost(report: Report, flips: int) -> str:
    return f"{report.queries.total / flips:.1f}" if flips else "no flips"
