"""How much `harden` lowers flips on test rows, beside plain training and TextAttack's."""

import argparse
import json
from collections.abc import Callable, Iterator

import lexaudit
from benchmarks.common import add_parts, code_hash, print_table, text_key, was_attacked
from benchmarks.guided.peer import Peer, add_peer_arguments
from benchmarks.hardening.cases import CASES, Case
from benchmarks.hardening.trained import Trained, Trainings, test_rows
from lexaudit.core.output import cache_folder
from lexaudit.core.rates import Rate
from lexaudit.models.decision import Decision
from lexaudit.models.helpers.handle import remembering_helpers
from lexaudit.models.load import load_classifier

CONTROL, OTHER_SEED = "Control", 1
PEER_RECIPE, PEER_BUDGET = "random", 25
HEADER = (
    *("Model", "CPU minutes", "Accuracy", "Counted flips", "All flips"),
    *("By reserved edits", "By TextAttack's WordNet"),
)

Counts = list[tuple[int, int]]


class Tests:
    """The same tests for every model of a case. Each result is cached."""

    def __init__(self, name: str, options: argparse.Namespace) -> None:
        self._name, self._case = name, CASES[name]
        self._peer = Peer.of(options)
        original = load_classifier(self._case.original(options.data))
        self._teacher = original.teacher
        self._rows = test_rows(self._case, options.data, original.labels)

    def line(self, title: str, trained: Trained) -> tuple[str, ...]:
        (accuracy,) = self._cached(self._accuracy, trained)
        counted, raw = self._cached(self._flips, trained)
        of_words = self._case.method == "guided" and title != CONTROL
        unseen = self._cached(self._reserved, trained) if of_words else []
        unseen += self._cached(self._wordnet, trained) if of_words and self._peer else []
        minutes = f"{trained.seconds / 60:.1f}" if trained.seconds else ""
        rates = [_shown(one) for one in (counted, raw, *unseen)]
        return title, minutes, f"{accuracy.value:.1%}", *rates, *[""] * (2 - len(unseen))

    def _accuracy(self, model: str) -> Counts:
        answers = load_classifier(model).predict([row.text for row in self._rows])
        pairs = zip(map(Decision().answer, answers), self._rows, strict=True)
        return [(sum(one.label == row.label for one, row in pairs), len(self._rows))]

    def _flips(self, model: str, rows: int | None = None, **options: object) -> Counts:
        report = lexaudit.attack(
            model,
            self._rows[: rows or self._case.attacked],
            method=self._case.method,
            teacher=self._teacher,
            seed=OTHER_SEED,
            **options,
        )
        rates = report.attack.flip_rate, report.attack.raw_flip_rate
        return [(one.count, sum(map(was_attacked, report.examples))) for one in rates]

    def _reserved(self, model: str) -> Counts:
        unchecked = {"naturalness": 0, "meaning_model": None}
        return self._flips(model, self._case.by_unseen, reserved_edits=True, **unchecked)[1:]

    def _wordnet(self, model: str) -> Counts:
        rows = self._rows[: self._case.by_unseen]
        found = self._peer.run(self._name, load_classifier(model), rows, PEER_RECIPE, PEER_BUDGET)
        return [(sum(bool(one.adversarial) for one in found), sum(one.attacked for one in found))]

    def _cached(self, test: Callable[[str], Counts], trained: Trained) -> list[Rate]:
        model, code = (
            load_classifier(trained.model).fingerprint(),
            code_hash("attack", "judge", "lexicon"),
        )
        key = text_key(repr((self._case, test.__name__, model, code)))
        path = cache_folder("benchmarks", "hardening") / f"{key}.json"
        if not path.exists():
            path.write_text(json.dumps(test(trained.model)))
        return [Rate.of(*counts) for counts in json.loads(path.read_text())]


def _shown(rate: Rate) -> str:
    return f"{rate.value:.1%} ({rate.low:.0%} to {rate.high:.0%}), {rate.count} of {rate.total}"


def _models(case: Case, trainings: Trainings, peer: Peer | None) -> Iterator[tuple[str, Trained]]:
    yield "Original", trainings.original
    yield "`harden`", trainings.hardened()
    yield CONTROL, trainings.control()
    if peer and case.beside_textattack:
        yield "TextAttack's training", trainings.by_textattack(peer)


def _lines(name: str, options: argparse.Namespace) -> Iterator[tuple[str, ...]]:
    code = code_hash("lexicon", "students")
    folder = cache_folder("benchmarks", "hardening", f"{name}-{code}")
    trainings, tests = Trainings(CASES[name], options.data, folder), Tests(name, options)
    yield HEADER
    for title, trained in _models(CASES[name], trainings, Peer.of(options)):
        yield tests.line(title, trained)
    print(f"\n`harden` itself exited with {trainings.result().exit_code}.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_peer_arguments(parser)
    add_parts(parser, CASES)


def run(options: argparse.Namespace) -> None:
    for name in options.parts:
        print(f"\n## {name}\n")
        with remembering_helpers():
            print_table(_lines(name, options))
