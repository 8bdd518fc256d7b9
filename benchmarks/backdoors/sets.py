"""The public data sets that the tables are measured on."""

from pathlib import Path

from benchmarks.common import prepared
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
