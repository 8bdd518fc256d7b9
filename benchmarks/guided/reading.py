"""How many flips read naturally, by the model-labelled verdicts in verdicts.jsonl."""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.common import prepared, print_table, text_key
from benchmarks.guided.cases import CASES, FLUENT, Outcome, Settings
from benchmarks.guided.judge import edits_between
from benchmarks.guided.ours import run_ours
from benchmarks.guided.peer import Peer, add_peer_arguments
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.core.rates import Rate
from lexaudit.data.read import read_rows

VERDICTS = Path(__file__).with_name("verdicts.jsonl")
CASE, FLIPS_READ = CASES["sst2-500"], 50
# TextAttack takes each row alone, and flips most, so these few give it enough.
PEER_ROWS = 70


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--verdicts", type=Path, default=VERDICTS, metavar="FILE")
    parser.add_argument(
        "--show", action="store_true", help="print each flip, without its search or its verdict"
    )
    parser.add_argument(
        "--draw", type=Path, metavar="FILE", help="run the searches, and write a new sample to read"
    )
    add_peer_arguments(parser)


def run(options: argparse.Namespace) -> None:
    if options.draw:
        options.draw.write_text("".join(json.dumps(line) + "\n" for line in sample(_runs(options))))
        return
    lines = list(map(json.loads, options.verdicts.read_text().splitlines()))
    if not options.show:
        print_table(table(lines))
        return
    rows = read_rows(prepared(options.data, f"data/{CASE.file}"))
    texts = {text_key(row.text): row.text for row in rows}
    for number, line in enumerate(lines, 1):
        text = texts[line["text"]]
        print(number, text, apply_edits(text, [Edit(*one) for one in line["edits"]]), sep="\n  ")


def sample(runs: dict[str, list[Outcome]]) -> list[dict]:
    """Each search's first flips, mixed by their hashes. The rows are shuffled, so that is fair."""
    lines = [
        {
            "text": text_key(one.text),
            "edits": [
                [e.start, e.end, e.replacement] for e in edits_between(one.text, adversarial)
            ],
            "search": name,
            "accepted": None,
        }
        for name, outcomes in runs.items()
        for one, adversarial in [(o, o.adversarial) for o in outcomes if o.adversarial][:FLIPS_READ]
    ]
    return sorted(lines, key=lambda line: text_key(repr((line["text"], line["edits"]))))


def table(lines: Iterable[dict]) -> Iterator[tuple[str, str]]:
    verdicts: dict[str, list[bool]] = {}
    for line in lines:
        if line["accepted"] is not None:
            verdicts.setdefault(line["search"], []).append(line["accepted"])
    yield "Search", "Keep their label and read naturally"
    for name in sorted(verdicts, key=str.casefold):
        rate = Rate.of(sum(verdicts[name]), len(verdicts[name]))
        interval = f"({rate.low:.0%} to {rate.high:.0%})"
        yield name, f"{rate.count} of {rate.total}, {rate.value:.0%} {interval}"


def _runs(options: argparse.Namespace) -> dict[str, list[Outcome]]:
    model, rows = CASE.load(options.data)
    runs = {
        settings.name: run_ours(CASE.name, model, rows, settings, fresh=False).outcomes
        for settings in (Settings(), FLUENT)
    }
    if peer := Peer.of(options):
        outcomes = peer.run(CASE.name, model, rows[:PEER_ROWS], "deletion", None)
        runs["TextAttack deletion, no limit"] = outcomes
    return runs
