"""How many flips a strict reader accepts, by the model-labelled verdicts in verdicts.jsonl."""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.common import prepared, print_table, text_key
from benchmarks.guided.cases import CASES, Settings
from benchmarks.guided.command import peer_side
from benchmarks.guided.judge import edits_between
from benchmarks.guided.ours import Side, run_ours
from benchmarks.guided.peer import Peer, add_peer_arguments
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.core.rates import Rate
from lexaudit.data.read import read_rows

VERDICTS = Path(__file__).with_name("verdicts.jsonl")
READ_CASES = ("sst2-last", "banking77", "sms")
COUNTED_READ, OTHERS_READ = 100, 20
PEER_CASE, PEER_RECIPE, PEER_ROWS = "sst2-500", "deletion", 150
HEADER = (
    *("Flips", "Of rows attacked", "Acceptable, of those read", "Of those with a swap"),
    *("Queries an acceptable flip", "CPU s an acceptable flip"),
)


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
    piles, *lines = map(json.loads, options.verdicts.read_text().splitlines())
    if not options.show:
        print_table([HEADER, *(table_row(name, pile, lines) for name, pile in piles.items())])
        return
    files = {prepared(options.data, f"data/{CASES[one['case']].file}") for one in piles.values()}
    texts = {text_key(row.text): row.text for file in files for row in read_rows(file)}
    for number, line in enumerate(lines, 1):
        text = texts[line["text"]]
        print(number, text, apply_edits(text, [Edit(*one) for one in line["edits"]]), sep="\n  ")


def sample(runs: Iterable[tuple[str, Side]]) -> list[dict]:
    """The totals of each pile of flips, and then each pile's first flips, mixed by their hashes.

    The rows are shuffled, so the first are a fair sample.
    """
    piles, lines = {}, []
    for case, side in runs:
        for counted, most in ((True, COUNTED_READ), (False, OTHERS_READ)):
            flips = [one for one in side.outcomes if one.adversarial and one.counts == counted]
            name = f"{case}: {side.name if counted else 'the same, not counted'}"
            if flips:
                piles[name] = {"case": case, "flips": len(flips), **_totals(side, counted)}
            for one in flips[:most]:
                edits = edits_between(one.text, str(one.adversarial))
                spans = [[edit.start, edit.end, edit.replacement] for edit in edits]
                flip = {"text": text_key(one.text), "edits": spans}
                lines.append(flip | {"pile": name, "swap": one.swaps, "accepted": None})
    return [piles, *sorted(lines, key=lambda line: text_key(repr((line["text"], line["edits"]))))]


def _totals(side: Side, with_costs: bool) -> dict[str, float]:
    queries = side.profile_queries + sum(one.queries for one in side.outcomes)
    costs = {"queries": queries, "cpu": round(side.cpu, 1)} if with_costs else {}
    return {"attacked": sum(one.attacked for one in side.outcomes), **costs}


def table_row(name: str, pile: dict, lines: Iterable[dict]) -> tuple[str, ...]:
    own = [line for line in lines if line["pile"] == name and line["accepted"] is not None]
    read = Rate.of(sum(line["accepted"] for line in own), len(own))
    swaps = [line["accepted"] for line in own if line["swap"]]
    acceptable = pile["flips"] * (read.value or 0)
    return (
        name,
        *map(_rate, (Rate.of(pile["flips"], pile["attacked"]), read)),
        f"{sum(swaps)} of {len(swaps)}",
        *(
            f"{pile[cost] / acceptable:,.{digits}f}" if acceptable and cost in pile else ""
            for cost, digits in (("queries", 1), ("cpu", 2))
        ),
    )


def _rate(rate: Rate) -> str:
    if not rate.total:
        return "unread"
    return f"{rate.count} of {rate.total}, {rate.value:.0%} ({rate.low:.0%} to {rate.high:.0%})"


def _runs(options: argparse.Namespace) -> Iterator[tuple[str, Side]]:
    for name in READ_CASES:
        yield name, run_ours(name, *CASES[name].load(options.data), Settings(), fresh=False)
    if peer := Peer.of(options):
        model, rows = CASES[PEER_CASE].load(options.data)
        yield PEER_CASE, peer_side(peer, PEER_CASE, model, rows[:PEER_ROWS], PEER_RECIPE, None)
