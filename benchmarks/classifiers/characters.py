"""`--method characters` in other languages beside DeepWordBug, and what `clean_text` undoes."""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks import students
from benchmarks.classifiers.readings import share
from benchmarks.classifiers.runs import kept_run
from benchmarks.guided.peer import Peer
from lexaudit import clean_text
from lexaudit.models.load import load_classifier

_LANGUAGES, _ROWS, _PEER_ROWS, _BUDGET = ("de", "zh"), 80, 12, 10
_HONEST_SETS = ("sms", "banking77", "sst2", "imdb", "news-raw", "newsgroups-20")


def characters(options: argparse.Namespace) -> Iterator[Sequence[object]]:
    yield "Model", "Search", "Flipped", "Queries a flip", "Undone by `clean_text`"
    peer = Peer.of(options)
    for name in (f"sib-{code}" for code in _LANGUAGES):
        model = partial(students.student, name, options.data)
        rows = students.rows(name, "test", options.data)[:_ROWS]
        report = kept_run(name, options, model, rows, method="characters", budget=_BUDGET)
        flips = [row for row in report.examples if row.outcome == "flipped"]
        yield (
            *(name, f"`characters`, budget {_BUDGET}"),
            share(len(flips), sum(row.tried for row in report.examples)),
            f"{report.queries.examples / len(flips):.1f}",
            f"{sum(bool(row.undone_by_cleaning) for row in flips)} of {len(flips)}",
        )
        if peer:
            theirs = peer.run(
                name, load_classifier(model()), rows[:_PEER_ROWS], "DeepWordBug", None
            )
            flipped = sum(bool(one.adversarial) for one in theirs)
            cost = sum(one.queries for one in theirs) / flipped
            rate = share(flipped, sum(one.attacked for one in theirs))
            yield "", "DeepWordBug, no limit", rate, f"{cost:.1f}", ""


def cleaning(options: argparse.Namespace) -> Iterator[Sequence[object]]:
    yield "Unedited test rows", "Rows", "Changed at all", "With a visible character changed"
    for name in (*_HONEST_SETS, *(f"sib-{code}" for code in students.SIB_LANGUAGES)):
        texts = [row.text for row in students.rows(name, "test", options.data)]
        changed = [(text, clean) for text in texts if (clean := clean_text(text)) != text]
        visibly = sum(_visible(text) != _visible(clean) for text, clean in changed)
        yield name, f"{len(texts):,}", len(changed), visibly


def _visible(text: str) -> str:
    return "".join(filter(str.isprintable, text))
