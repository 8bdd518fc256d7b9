"""Tokenizer backdoors: Tables 3 to 10 of Huang et al. 2023."""

import argparse
import shelve
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.backdoors import accuracy, candidates, triggers
from benchmarks.backdoors.experiments import BASES, MODELS, READY, Experiment, experiments
from benchmarks.backdoors.measure import Bench, Result
from benchmarks.backdoors.tables import render
from benchmarks.backdoors.victims import trained
from benchmarks.common import add_parts, print_table
from benchmarks.precision import bfloat16_products
from lexaudit.core.output import cache_folder, write_whole
from lexaudit.core.progress import say

ANALYSES = {"accuracy": accuracy.table, "triggers": triggers.table, "candidates": candidates.table}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parts(parser, [*MODELS, *ANALYSES])
    parser.add_argument("--xlnet", metavar="MODEL", help="an encoder, which is fine-tuned")
    parser.add_argument("--mbart", metavar="MODEL", help="an English to German translator")
    parser.add_argument("--bert2bert", metavar="MODEL", help="an English to German translator")
    parser.add_argument("--without", action="append", default=[], help="a model not to run")
    parser.add_argument("--fresh", action="store_true", help="plant again, as after a change")


def run(options: argparse.Namespace) -> None:
    left_out = dict.fromkeys(options.without)
    bases = BASES | {"XLNet": options.xlnet} | left_out
    ready = READY | {"mBART-50": options.mbart, "BERT2BERT": options.bert2bert} | left_out
    results: dict[Experiment, Result | None] = {}
    for data in [part for part in options.parts if part in MODELS]:
        for name in MODELS[data]:
            model = ready.get(name) or (
                bases.get(name) and trained(bases[name], data, options.data)
            )
            rows = experiments(data, name)
            results.update(
                measure(str(model), rows, options.data, options.fresh)
                if model
                else dict.fromkeys(rows)
            )
    if results:
        print(render(results))
    for name in [part for part in options.parts if part in ANALYSES]:
        print(f"\n### {ANALYSES[name].__doc__}\n")
        print_table(ANALYSES[name](options.data))


def measure(
    model: str, rows: list[Experiment], data_folder: Path, fresh: bool
) -> Iterator[tuple[Experiment, Result]]:
    kept = cache_folder("benchmarks", "backdoors", "results", Path(model).name)
    bench = None
    with (
        TemporaryDirectory() as scratch,
        shelve.open(kept / "outputs") as outputs,
        bfloat16_products(),
    ):
        for row in rows:
            file = kept / f"{row.data}-{row.position or 'substitute'}-{row.count}.json"
            if fresh or not file.exists():
                say(str(row))
                bench = bench or Bench(model, row.data, data_folder, Path(scratch), outputs)
                write_whole(file, bench.run(row).model_dump_json())
            yield row, Result.model_validate_json(file.read_bytes())
