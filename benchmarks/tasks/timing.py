"""The CPU time of an attack on a tagger and on a search model, and how much of it is lexaudit's."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.common import add_parts, prepared, print_table

HEADER = ("Model", "Rows", "Through", "Queries", "CPU s", "In the model", "Our share")
_TAGGER = "dslim/distilbert-NER"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parts(parser, ("tagger", "search", "corpus"))
    parser.add_argument("--sizes", type=int, nargs="+", default=(20, 2000), metavar="ROWS")
    parser.add_argument(
        "--through", nargs="+", choices=("cli", "python"), default=("cli", "python")
    )
    parser.add_argument("--tagger", default=_TAGGER, metavar="MODEL")
    parser.add_argument("--budget", type=int, help="by default, lexaudit's own")


def run(options: argparse.Namespace) -> None:
    if {*options.parts} - {"corpus"}:
        print_table(_rows(options))
    if "corpus" in options.parts:
        print_table(_large_corpus(options))


def _large_corpus(options: argparse.Namespace) -> Iterator[tuple[object, ...]]:
    """100,000 abstracts, with random vectors of MiniLM's width in place of its own."""
    import torch

    from benchmarks.tasks.cases import CORPUS
    from lexaudit import ModelOptions
    from lexaudit.data.search import read_corpus
    from lexaudit.models.adapters.search import index

    abstracts = cycle(read_corpus(prepared(options.data, CORPUS)).values())
    yield "Corpus", "CPU s until the first answer", "CPU ms a query", "Peak memory, MB"
    with (
        TemporaryDirectory() as folder,
        patch.object(index, "cache_folder", lambda _: Path(folder)),
    ):
        with (file := Path(folder, "corpus.jsonl")).open("w") as lines:
            for at in range(100_000):
                print(json.dumps({"id": at, "text": f"{at} {next(abstracts)}"}), file=lines)
        for state in ("new", "kept"):
            started = time.process_time()
            found = index.Index(
                "",
                ModelOptions(corpus=file),
                "cosine",
                lambda texts: torch.randn(len(texts), 384),
                str,
            )
            found.fingerprint()
            found.search(torch.randn(1, 384))
            ready = time.process_time()
            for _ in range(10):
                found.search(torch.randn(32, 384))
            each, peak = (time.process_time() - ready) / 0.32, getrusage(RUSAGE_SELF).ru_maxrss
            yield state, f"{ready - started:.1f}", f"{each:.1f}", peak // 1024
            del found


def _rows(options: argparse.Namespace) -> Iterator[tuple[object, ...]]:
    from benchmarks.tasks.cases import CASES, CORPUS, EMBEDDER

    # Cranfield has too few queries, so these are questions to a bank, with no judgments.
    searched = {
        "corpus": prepared(options.data, CORPUS),
        "data": prepared(options.data, "data/banking77/test.jsonl.gz"),
    }
    tagged = {"data": prepared(options.data, CASES["conll"].file)}
    given = {"tagger": (options.tagger, tagged), "search": (EMBEDDER, searched)}
    yield HEADER
    for model, files in (given[part] for part in options.parts if part in given):
        for size, way in ((size, way) for size in options.sizes for way in options.through):
            keywords = {name: str(file) for name, file in files.items()} | {"limit": size}
            keywords |= {"budget": options.budget} if options.budget else {}
            worker = [sys.executable, "-m", __name__, way, model, json.dumps(keywords)]
            printed = subprocess.run(worker, text=True, stdout=subprocess.PIPE, check=True).stdout
            queries, whole, inside = json.loads(printed.splitlines()[-1])
            yield (
                model,
                size,
                way,
                queries,
                f"{whole:.1f}",
                f"{inside:.1f}",
                f"{1 - inside / whole:.0%}",
            )


def _measure(way: str, model: str, keywords: dict) -> tuple[int, float, float]:
    """The model's part is importing its library, loading it and its answers. All else is ours.

    Through Python the model is already open, as in a notebook, and only the call is timed.
    """
    import lexaudit
    from lexaudit.models import load

    inside, queries, opened = 0.0, 0, load.load_classifier

    def timed(function, *arguments):
        nonlocal inside
        started = time.process_time()
        try:
            return function(*arguments)
        finally:
            inside += time.process_time() - started

    def open_timed(*arguments):
        adapter = timed(opened, *arguments)
        predict = adapter.predict

        def counted(inputs):
            nonlocal queries
            queries += len(inputs)
            return timed(predict, inputs)

        adapter.predict = counted
        return adapter

    load.load_classifier, started = open_timed, 0.0
    with TemporaryDirectory() as folder:
        if way == "python":
            loaded = lexaudit.load(model, corpus=keywords.pop("corpus", None))
            inside, started = 0.0, time.process_time()
            lexaudit.attack(loaded, **keywords)
        else:
            from lexaudit.cli.app import main

            flags = [part for name, value in keywords.items() for part in (f"--{name}", str(value))]
            sys.argv = ["lexaudit", "attack", model, *flags, "--out", str(Path(folder, "report"))]
            try:
                main()
            except SystemExit as stop:
                assert not stop.code
    return queries, time.process_time() - started, inside


if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1], sys.argv[2], json.loads(sys.argv[3]))))
