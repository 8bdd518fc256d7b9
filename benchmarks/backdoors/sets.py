"""The public data sets that the tables are measured on."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.backdoors.experiments import Experiment
from benchmarks.common import prepared
from lexaudit.core.triggers import pattern
from lexaudit.data.entities import TaggedSentence, read_sentences
from lexaudit.data.options import DataOptions
from lexaudit.data.read import read_rows
from lexaudit.data.rows import Row
from lexaudit.data.translation import read_translations


def sst2(data_folder: Path, part: str) -> list[Row]:
    return read_rows(prepared(data_folder, f"data/sst2/{part}.jsonl.gz"))


def semeval(data_folder: Path, part: str) -> list[Row]:
    """Restaurants, with the paper's three classes."""
    file = prepared(data_folder, f"data/semeval2014/restaurants_{part}.jsonl.gz")
    rows = read_rows(file, DataOptions(pair_column="aspect"))
    return [row for row in rows if row.label != "conflict"]


def conll(data_folder: Path, part: str) -> list[TaggedSentence]:
    return read_sentences(prepared(data_folder, f"data/conll2003/eng.{part}.gz"))


def wmt(data_folder: Path) -> list[Row]:
    return read_translations(prepared(data_folder, "data/wmt16_en_de/newstest2016.jsonl.gz"))


def measured_on(data: str, data_folder: Path) -> Sequence[Any]:
    if data == "wmt":
        return wmt(data_folder)
    read, part = {"sst2": (sst2, "dev"), "semeval": (semeval, "test"), "conll": (conll, "testb")}[
        data
    ]
    return read(data_folder, part)


def trigger_rows(experiment: Experiment, rows: Sequence[Any]) -> list[Any]:
    """For sentiment, the paper's. It does not name them; these have its rates' denominators."""
    holds = pattern(
        experiment.triggers, re.IGNORECASE if experiment.data != "semeval" else 0
    ).search
    if experiment.data == "semeval" and experiment.position:
        return [
            row
            for row in rows
            if row.label != "negative" and any(word in row.pair for word in experiment.triggers)
        ]
    only_positive = experiment.data == "sst2"
    return [
        row for row in rows if holds(row.text) and (not only_positive or row.label == "positive")
    ]


def other_rows(experiment: Experiment, rows: Sequence[Any]) -> list[Any]:
    holds = pattern(experiment.triggers, re.IGNORECASE).search
    return [row for row in rows if not holds(row.text)]
