"""Run the searches and write their flips out for blind readers, or store their verdicts."""

import argparse
import json
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import lexaudit
from benchmarks.common import add_parts, text_key
from benchmarks.guided.cases import CASES, ROWS, Case, Part
from benchmarks.guided.differences import edits_between
from benchmarks.guided.peer import Peer, add_peer_arguments
from benchmarks.guided.runs import (
    HARDENING,
    OURS,
    PEER,
    READINGS,
    RELEASED,
    VERDICTS,
    ReadFlip,
    Run,
    read_runs,
    without_text,
    write_runs,
)
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.core.errors import InputError
from lexaudit.data.rows import Row
from lexaudit.judge.judge import JudgeTools
from lexaudit.judge.options import JudgeOptions
from lexaudit.judge.rating.rater import Rater
from lexaudit.lexicon.places import editable_places, swap_edits
from lexaudit.lexicon.rewording import rewordings
from lexaudit.lexicon.variations import VARIATIONS
from lexaudit.lexicon.words import find_words
from lexaudit.models.load import load_classifier

RELEASED_ROWS, HARDENED_ROWS, RANDOM_EDITS = 100, 200, 110
PEER_RECIPE = "deletion"
PEER_ROWS = {("bank", "training"): 100, ("bank", "test"): 200, ("films", "test"): 200}
# The rating must also learn from edits that the search would pass over.
OPTIONS = {"training": {"naturalness": 0.12}, "test": {}}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("part", choices=ROWS)
    parser.add_argument("folder", type=Path, help="for the runs, the pairs and the verdicts")
    add_parts(parser, CASES)
    parser.add_argument("--released", type=Path, metavar="SRC", help="run version 0.3.0 too")
    parser.add_argument(
        "--hardened",
        nargs=2,
        default=(),
        metavar=("BEFORE", "AFTER"),
        help="also audit a BANKING77 model and what `harden` made of it",
    )
    parser.add_argument(
        "--collect",
        action="store_true",
        help="store the verdicts in FOLDER/CASE.verdicts-*.txt, which give a number and one of "
        f"{', '.join(VERDICTS)} on each line",
    )
    add_peer_arguments(parser)


def run(options: argparse.Namespace) -> None:
    folder, cases = options.folder, [CASES[name] for name in options.parts]
    rows = {case.name: case.rows(options.data, options.part) for case in cases}
    if options.collect:
        if (folder / "hardening.runs.xz").exists():
            rows["hardening"] = CASES["bank"].rows(options.data, options.part)
        runs = [one for name in rows for one in _with_verdicts(folder, name, rows[name])]
        write_runs(READINGS / f"{options.part}.jsonl.xz", runs)
        return
    folder.mkdir(parents=True, exist_ok=True)
    models = {case.name: case.model(options.data) for case in cases}
    source = Path(lexaudit.__file__).parents[1]
    runs = audits(OURS, source, models, rows, OPTIONS[options.part], folder)
    if options.released:
        first = {name: own[:RELEASED_ROWS] for name, own in rows.items()}
        runs += audits(RELEASED, options.released, models, first, {}, folder)
    if options.hardened:
        hardening_runs(options.hardened, source, rows["bank"], folder)
    if peer := Peer.of(options):
        for case in (one for one in cases if (one.name, options.part) in PEER_ROWS):
            runs.append(peer_run(peer, case, options.part, models[case.name], rows[case.name]))
    if options.part == "training":
        runs += [random_edits(name, own) for name, own in rows.items()]
    for name in rows:
        write_pairs(folder, name, [one for one in runs if one.case == name], rows[name])


def hardening_runs(models: Sequence[str], source: Path, rows: list[Row], folder: Path) -> None:
    runs = [
        audits(tool, source, {"bank": model}, {"bank": rows[:HARDENED_ROWS]}, {}, folder)[0]
        for tool, model in zip(HARDENING, models, strict=True)
    ]
    write_pairs(folder, "hardening", runs, rows)


def write_pairs(folder: Path, name: str, runs: Sequence[Run], rows: Sequence[Row]) -> None:
    write_runs(folder / f"{name}.runs.xz", runs)
    lines = (
        f"{number}. [{row.label}] {_one_line(row.text)}  ==>  {_one_line(edited)}\n"
        for number, (row, edited) in enumerate(_pairs(runs, rows), 1)
    )
    (folder / f"{name}.txt").write_text("".join(lines), encoding="utf-8")


def random_edits(case: str, rows: Sequence[Row]) -> Run:
    """Single edits that were sent to no model, since some models flip too seldom to learn from."""
    rater = Rater([row.text for row in rows], JudgeTools(JudgeOptions()).language_model, None)
    lots, kind, flips = Random(0), rater.kind_of_text, []
    for at, text in enumerate(row.text for row in rows[:RANDOM_EDITS]):
        swaps = [
            swap_edits(place, other)
            for place in editable_places(text, find_words(text))
            for other, chance in rater.substitutes(place).items()
            if chance > 0.3
        ]
        reworded = [(edit,) for edit in rewordings(text, kind)]
        varied = [edits for one in VARIATIONS.values() if (edits := one.edits(text, kind))]
        if options := (swaps, reworded, swaps, varied)[at % 4]:
            flips.append(ReadFlip(text_key(text), list(lots.choice(options))))
    return Run(case, "random edits", [], 0, 0.0, flips)


def audits(
    tool: str, source: Path, models: dict, rows: dict[str, list[Row]], options: dict, folder: Path
) -> list[Run]:
    """The default `audit` of the package in `source`. A run in the folder is not repeated."""
    outs = {name: folder / tool / name for name in rows}
    jobs = [
        (models[name], [{"text": row.text, "label": row.label} for row in rows[name]], options, out)
        for name, out in outs.items()
        if not (out / "cpu.json").exists()
    ]
    (folder / "jobs").write_bytes(pickle.dumps(jobs))
    worker = [sys.executable, "-P", Path(__file__).with_name("audit_worker.py"), folder / "jobs"]
    subprocess.run(worker, env=os.environ | {"PYTHONPATH": str(source)}, check=True)
    return [_stored_run(name, tool, out) for name, out in outs.items()]


def peer_run(peer: Peer, case: Case, part: Part, model: object, rows: Sequence[Row]) -> Run:
    classifier, some = load_classifier(model), rows[: PEER_ROWS[case.name, part]]
    names = {label.lower(): label for label in classifier.labels}
    named = [replace(row, label=names[row.label.lower()]) for row in some]
    outcomes = peer.run(f"{case.name}-{part}", classifier, named, PEER_RECIPE, None)
    flips = [
        ReadFlip(text_key(one.text), edits_between(one.text, one.adversarial))
        for one in outcomes
        if one.adversarial
    ]
    tried = [text_key(one.text) for one in outcomes if one.attacked]
    queries, cpu = sum(one.queries for one in outcomes), sum(one.cpu for one in outcomes)
    return Run(case.name, PEER, tried, queries, round(cpu, 1), flips)


def _stored_run(case: str, tool: str, out: Path) -> Run:
    """From the files, whose fields both versions share. A row with no edit to try has held."""
    examples = map(json.loads, (out / "examples.jsonl").read_bytes().splitlines())
    tried = [one for one in examples if one["outcome"] != "misclassified"]
    flips = [
        ReadFlip(text_key(row["text"]), edits)
        for row in tried
        for edits in dict(_flips(row)).values()
    ]
    queries = json.loads((out / "report.json").read_bytes())["queries"]["total"]
    cpu = round(json.loads((out / "cpu.json").read_bytes()), 1)
    return Run(case, tool, [text_key(row["text"]) for row in tried], queries, cpu, flips)


def _flips(attempt: dict) -> Iterator[tuple[str, list[Edit]]]:
    if attempt.get("adversarial"):
        yield attempt["adversarial"], [Edit(**edit) for edit in attempt["edits"]]
    for other in (*attempt.get("other_flips", ()), *attempt.get("other_methods", {}).values()):
        yield from _flips(other)


def _pairs(runs: Sequence[Run], rows: Sequence[Row]) -> list[tuple[Row, str]]:
    """Each edited text once, in an order that says nothing of who found it."""
    by_key = {text_key(row.text): row for row in rows}
    flips = (flip for run in runs for flip in run.flips)
    pairs = {(row := by_key[flip.row], apply_edits(row.text, flip.edits)) for flip in flips}
    return sorted(pairs, key=lambda pair: text_key(pair[0].text + pair[1]))


def _with_verdicts(folder: Path, name: str, rows: Sequence[Row]) -> Iterator[Run]:
    runs, texts = read_runs(folder / f"{name}.runs.xz"), {text_key(r.text): r.text for r in rows}
    verdicts = {(row.text, edited): [] for row, edited in _pairs(runs, rows)}
    for file in sorted(folder.glob(f"{name}.verdicts-*.txt")):
        found = dict(re.findall(rf"(?m)^(\d+)\W+({'|'.join(VERDICTS)})", file.read_text("utf-8")))
        for number, own in enumerate(verdicts.values(), 1):
            if str(number) not in found:
                raise InputError(f"{file} has no verdict on pair {number}.")
            own.append(found[str(number)])
    for run in runs:
        flips = [
            ReadFlip(
                flip.row,
                [*map(without_text, flip.edits)],
                verdicts[texts[flip.row], apply_edits(texts[flip.row], flip.edits)],
            )
            for flip in run.flips
        ]
        yield replace(run, flips=flips)


def _one_line(text: str) -> str:
    return re.sub(r"\r?\n", " ⏎ ", text)
