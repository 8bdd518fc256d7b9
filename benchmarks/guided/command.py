"""The guided search beside TextAttack."""

import argparse

from benchmarks.common import add_parts, print_table
from benchmarks.guided.cases import CASES, Case
from benchmarks.guided.judge import Judge
from benchmarks.guided.ours import Side, run_ours
from benchmarks.guided.peer import Peer, add_peer_arguments
from lexaudit.core.rates import Rate
from lexaudit.data.rows import Row
from lexaudit.models.classifier import Classifier

HEADER = (
    *("Search", "Rows attacked", "Counted", "All flips", "Judged flips (95% interval)"),
    *("Queries, profile + rows", "Queries a judged flip", "CPU s a judged flip"),
)


def run_case(case: Case, options: argparse.Namespace) -> list[Side]:
    model, rows = case.load(options.data)
    rows = rows[: options.rows]
    sides = [run_ours(case.name, model, rows, one, options.fresh) for one in case.ours]
    peer = Peer.of(options)
    for recipe, budget, count in case.peers if peer else ():
        sides.append(peer_side(peer, case.name, model, rows[:count], recipe, budget))
    return sides


def peer_side(
    peer: Peer, case: str, model: Classifier, rows: list[Row], recipe: str, budget: int | None
) -> Side:
    outcomes = peer.run(case, model, rows, recipe, budget)
    name = f"TextAttack {recipe}, " + (f"budget {budget}" if budget else "no limit")
    return Side(name, outcomes, 0, sum(one.cpu for one in outcomes))


def flips(side: Side) -> list[tuple[str, str]]:
    return [(one.text, one.adversarial) for one in side.outcomes if one.adversarial]


def table_row(side: Side, judge: Judge) -> tuple[object, ...]:
    judged = sum(judge.passes(flips(side)))
    rate = Rate.of(judged, sum(one.attacked for one in side.outcomes))
    on_rows = sum(one.queries for one in side.outcomes)
    return (
        side.name,
        rate.total,
        sum(bool(one.adversarial and one.counts) for one in side.outcomes),
        len(flips(side)),
        f"{judged}, {rate.value:.0%} ({rate.low:.0%} to {rate.high:.0%})",
        f"{side.profile_queries:,} + {on_rows:,}",
        f"{(side.profile_queries + on_rows) / judged:,.1f}" if judged else "no flips",
        f"{side.cpu / judged:.2f}" if judged else "no flips",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_peer_arguments(parser)
    parser.add_argument("--rows", type=int, help="at most this many, for a quick look")
    add_parts(parser, CASES)
    parser.add_argument("--fresh", action="store_true", help="run lexaudit's side again")


def run(options: argparse.Namespace) -> None:
    judge = Judge()
    for name in options.parts:
        sides = run_case(CASES[name], options)
        print(f"\n## {name}\n")
        print_table([HEADER, *(table_row(side, judge) for side in sides)])
        parts = ", ".join(f"{part} {cpu:.0f}" for part, cpu in sides[0].cpu_parts.items())
        print(f"\nCPU seconds of the first line: {sides[0].cpu:.0f} in all; {parts}.")
