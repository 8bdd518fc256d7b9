"""How many flips read naturally, by the model-labelled verdicts in verdicts.jsonl."""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.common import print_table, text_key
from benchmarks.guided.cases import CASES, FLUENT, Outcome, Settings
from benchmarks.guided.ours import run_ours
from benchmarks.guided.peer import Peer, add_peer_arguments
from lexaudit.core.errors import IncompleteError
from lexaudit.core.output import cache_folder
from lexaudit.core.rates import Rate

VERDICTS = Path(__file__).with_name("verdicts.jsonl")
CASE, FLIPS_READ = CASES["sst2-500"], 50
# TextAttack takes each row alone, and flips most, so these few give it enough.
PEER_ROWS = 70

Flip = tuple[str, str]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_peer_arguments(parser)


def run(options: argparse.Namespace) -> None:
    model, rows = CASE.load(options.data)
    runs = {
        settings.name: run_ours(CASE.name, model, rows, settings, fresh=False).outcomes
        for settings in (Settings(), FLUENT)
    }
    if peer := Peer.of(options):
        outcomes = peer.run(CASE.name, model, rows[:PEER_ROWS], "deletion", None)
        runs["TextAttack deletion, no limit"] = outcomes
    samples = {name: first_flips(outcomes) for name, outcomes in runs.items()}
    verdicts = {line["flip"]: line["accepted"] for line in read_verdicts()}
    flips = {flip_key(flip): flip for sample in samples.values() for flip in sample}
    if unread := sorted(flips.keys() - verdicts.keys()):
        # In the order of their hashes, and with no word of which search made them.
        blind = cache_folder("benchmarks", "guided") / "unread.txt"
        entries = ("\n  ".join((key, *flips[key])) + "\n" for key in unread)
        blind.write_text("".join(entries), encoding="utf-8")
        raise IncompleteError(
            f"{len(unread)} of {len(flips)} flips have no verdict; read them in {blind}, and add "
            f"a line for each to {VERDICTS}."
        )
    judged = {name: [verdicts[flip_key(flip)] for flip in flips] for name, flips in samples.items()}
    print_table(table(judged))


def first_flips(outcomes: Iterable[Outcome]) -> list[Flip]:
    """The rows are in shuffled order, so these are a fair sample."""
    return [(one.text, one.adversarial) for one in outcomes if one.adversarial][:FLIPS_READ]


def flip_key(flip: Flip) -> str:
    return text_key("\n".join(flip))


def read_verdicts() -> list[dict]:
    return list(map(json.loads, VERDICTS.read_text(encoding="utf-8").splitlines()))


def table(judged: dict[str, list[bool]]) -> Iterator[tuple[str, str]]:
    yield "Search", "Keep their label and read naturally"
    for name, verdicts in judged.items():
        rate = Rate.of(sum(verdicts), len(verdicts))
        interval = f"({rate.low:.0%} to {rate.high:.0%})"
        yield name, f"{rate.count} of {rate.total}, {rate.value:.0%} {interval}"
