"""The guided search beside TextAttack."""

import argparse
import json
import random
from pathlib import Path

from benchmarks.common import add_parts
from benchmarks.guided.cases import CASES, FLUENT, Case, Settings
from benchmarks.guided.judge import Judge
from benchmarks.guided.ours import Side, run_ours
from benchmarks.guided.peer import Peer
from lexaudit.core.output import cache_folder
from lexaudit.core.rates import Rate

BLIND_SAMPLE = 50


def run_case(case: Case, options: argparse.Namespace) -> list[Side]:
    model, rows = case.load(options.data)
    sides = [run_ours(case.name, model, rows, one, options.fresh) for one in case.ours]
    peer = Peer(options.textattack_python, options.nltk_data)
    for recipe, budget, count in case.peers:
        outcomes = peer.run(case.name, model, rows[:count], recipe, budget)
        name = f"TextAttack {recipe}, " + (f"budget {budget}" if budget else "no limit")
        sides.append(Side(name, outcomes, 0, sum(one.cpu for one in outcomes)))
    return sides


def flips(side: Side) -> list[tuple[str, str]]:
    return [(one.text, one.adversarial) for one in side.outcomes if one.adversarial]


def table_row(side: Side, judge: Judge) -> str:
    judged = sum(judge.passes(flips(side)))
    rate = Rate.of(judged, sum(one.attacked for one in side.outcomes))
    on_rows = sum(one.queries for one in side.outcomes)
    cells = (
        side.name,
        rate.total,
        len(flips(side)),
        f"{judged}, {rate.value:.0%} ({rate.low:.0%} to {rate.high:.0%})",
        f"{side.profile_queries:,} + {on_rows:,}",
        f"{(side.profile_queries + on_rows) / judged:,.1f}" if judged else "no flips",
        f"{side.cpu / judged:.2f}" if judged else "no flips",
    )
    return "| " + " | ".join(map(str, cells)) + " |"


def write_blind_sample(sides: list[Side]) -> None:
    shuffler = random.Random(0)
    read = (Settings().name, FLUENT.name, "TextAttack deletion, no limit")
    sample = [
        (side.name, *flip)
        for side in sides
        if side.name in read
        for flip in shuffler.sample(flips(side), BLIND_SAMPLE)
    ]
    shuffler.shuffle(sample)
    folder = cache_folder("benchmarks", "guided")
    lines = [f"{at}\n  {text}\n  {edited}\n" for at, (_, text, edited) in enumerate(sample)]
    (folder / "blind.txt").write_text("".join(lines))
    (folder / "blind-key.json").write_text(json.dumps([name for name, _, _ in sample]))
    print(f"\nFlips to read blind: {folder / 'blind.txt'}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--textattack-python", type=Path, required=True)
    parser.add_argument("--nltk-data", type=Path, required=True)
    add_parts(parser, CASES)
    parser.add_argument("--fresh", action="store_true", help="run lexaudit's side again")


def run(options: argparse.Namespace) -> None:
    judge = Judge()
    for name in options.parts:
        sides = run_case(CASES[name], options)
        print(f"\n## {name}\n")
        print(
            "| Search | Rows attacked | Flips | Judged flips (95% interval) "
            "| Queries, profile + rows | Queries a judged flip | CPU s a judged flip |"
        )
        print("| --- " * 7 + "|")
        for side in sides:
            print(table_row(side, judge), flush=True)
        parts = ", ".join(f"{part} {cpu:.0f}" for part, cpu in sides[0].cpu_parts.items())
        print(f"\nCPU seconds of the first line: {sides[0].cpu:.0f} in all; {parts}.")
        if name == "sst2-500":
            write_blind_sample(sides)
