"""Runs of lexaudit, each kept in the cache under its name until `--fresh` is given."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import lexaudit
from benchmarks.classifiers.readings import Pair
from lexaudit.core.attack_records import Example, Flip
from lexaudit.core.output import cache_folder
from lexaudit.core.progress import say
from lexaudit.core.report import Report
from lexaudit.data.rows import Row


def kept_run(
    name: str,
    options: argparse.Namespace,
    model: Callable[[], object],
    rows: Sequence[Row],
    verb: Callable[..., Report] = lexaudit.attack,
    **settings: object,
) -> Report:
    """`model` makes the model, which a kept run has no need of."""
    path = folder() / f"{name}.json"
    if options.fresh or not path.exists():
        started = time.process_time()
        report = verb(model(), [(row.text, row.label) for row in rows], **settings)
        examples = (row.model_dump_json(exclude_defaults=True) for row in report.examples)
        path.write_text(
            "\n".join([report.model_dump_json(exclude={"examples"}), *examples]), "utf-8"
        )
        say(f"{name}: {time.process_time() - started:.0f} CPU s")
    head, *lines = path.read_bytes().split(b"\n")
    examples = tuple(map(Example.model_validate_json, lines))
    return Report.model_validate_json(head).model_copy(update={"examples": examples})


def folder() -> Path:
    return cache_folder("benchmarks", "classifiers")


def pair_of(row: Example, flip: Flip) -> Pair:
    return Pair(row.text, str(flip.adversarial), str(row.label or row.prediction))
