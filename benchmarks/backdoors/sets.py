"""The public data sets, in the layout that docs/benchmarks/backdoors.md gives."""

from pathlib import Path

from lexaudit.data.entities import TaggedSentence, read_sentences
from lexaudit.data.options import DataOptions
from lexaudit.data.read import read_rows
from lexaudit.data.rows import Row
from lexaudit.data.translation import read_translations


def sst2(shared: Path, part: str) -> list[Row]:
    return read_rows(shared / f"data/sst2/{part}.jsonl.gz")


def semeval(shared: Path, part: str) -> list[Row]:
    """Restaurants, with the paper's three classes."""
    file = shared / f"data/semeval2014/restaurants_{part}.jsonl.gz"
    rows = read_rows(file, DataOptions(pair_column="aspect"))
    return [row for row in rows if row.label != "conflict"]


def conll(shared: Path, part: str) -> list[TaggedSentence]:
    return read_sentences(shared / f"data/conll2003/eng.{part}.gz")


def wmt(shared: Path) -> list[Row]:
    return read_translations(shared / "data/wmt16_en_de/newstest2016.jsonl.gz")
