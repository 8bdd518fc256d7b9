"""How much `harden` lowers flips by edits that it never saw, beside a control and TextAttack."""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import lexaudit
from benchmarks.classifiers import victims
from benchmarks.common import add_parts, print_table, text_key
from benchmarks.guided.peer import Peer, add_peer_arguments
from benchmarks.hardening import trained
from benchmarks.hardening.cases import CASES, Case, TuningCase
from benchmarks.hardening.parts import without_each_part
from benchmarks.hardening.probes import Flipped, Probes, fall, shown
from benchmarks.hardening.trained import Trained
from lexaudit.data.read import read_rows
from lexaudit.models.decision import Decision
from lexaudit.models.load import load_classifier

PEER_RECIPE, PEER_BUDGET, PEER_ROWS = "random", 25, 300
PEER_COLUMN = "TextAttack's WordNet"


def _table(case: Case, models: Iterable[tuple[str, Trained]], peer: Peer | None) -> Iterator[tuple]:
    """The first model is the original. A last line gives the fall from it to the second."""
    # DistilBERT is thirty times as slow to ask.
    probes, results = Probes(case, 300) if case.name == "sst2" else Probes(case), []
    yield (
        "Model",
        "CPU minutes",
        "Exit code",
        "Accuracy",
        *probes.edits,
        *[PEER_COLUMN] * bool(peer),
    )
    for title, one in models:
        model, result = load_classifier(one.model), one.result
        accuracy, flips = probes.measure(
            lambda texts, model=model: [Decision().answer(x).label for x in model.predict(texts)]
        )
        results.append([*flips.values(), *([_by_wordnet(case, model, peer)] if peer else [])])
        costs = (
            f"{one.seconds / 60:.1f}" * bool(one.seconds),
            "" if result is None else result.exit_code,
        )
        yield title, *costs, f"{accuracy.value:.1%}", *map(shown, results[-1])
    yield "Fall, first line to second", "", "", "", *map(fall, *results[:2])


def _by_wordnet(case: Case, model, peer: Peer) -> Flipped:
    names = {label.lower(): label for label in model.labels}
    rows = [replace(row, label=names[row.label.lower()]) for row in case.rows("test")[:PEER_ROWS]]
    found = peer.run(f"{case.name}-{text_key(rows[0].text)}", model, rows, PEER_RECIPE, PEER_BUDGET)
    return {at: bool(one.adversarial) for at, one in enumerate(found) if one.attacked}


def _models(case: Case, options: argparse.Namespace) -> Iterator[tuple[str, Trained]]:
    yield "Original", Trained(case.original)
    yield "`harden`", trained.hardened(case)
    if not options.no_control:
        yield "Control", trained.control(case)
    if (peer := Peer.of(options)) and case.name == "banking77":
        yield "TextAttack's training", trained.by_textattack(case, peer)


def _written_rows(case: Case) -> Iterator[tuple]:
    """A scikit-learn model, fitted again on the rows that `harden` writes for it."""
    rows, probes = case.rows("train"), Probes(case)
    old = victims.trained("words", rows)

    def write(out: Path) -> None:
        lexaudit.harden(old, rows, out / "rows.jsonl")

    written = read_rows(Path(trained.cached(case, "written", write).model, "rows.jsonl"))
    repeated = rows * round(len(written) / len(rows))
    yield "Fitted on", "Rows", "Accuracy", *probes.edits
    results = []
    for title, on in (("The rows", rows), ("Written rows", written), ("Repeated rows", repeated)):
        model = old if on is rows else victims.trained("words", on)
        accuracy, flips = probes.measure(model.predict)
        results.append(flips.values())
        yield title, f"{len(on):,}", f"{accuracy.value:.1%}", *map(shown, flips.values())
    yield "Fall, first line to second", "", "", *map(fall, *results[:2])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_peer_arguments(parser)
    parser.add_argument("--no-control", action="store_true", help="save nearly half of the time")
    add_parts(parser, (*CASES, "parts", "rows"))


def run(options: argparse.Namespace) -> None:
    for name in options.parts:
        print(f"\n## {name}\n")
        case = Case(name if name in CASES else CASES[0], options.data)
        if name == "rows":
            print_table(_written_rows(case))
        elif name == "parts":
            case = TuningCase(case.name, case.data)
            models = chain([("Original", Trained(case.original))], without_each_part(case))
            print_table(_table(case, models, Peer.of(options)))
        else:
            print_table(_table(case, _models(case, options), Peer.of(options)))
