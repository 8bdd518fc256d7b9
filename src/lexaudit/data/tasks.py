"""Which task a file of rows is for, where the model does not say."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from lexaudit.data.entities import TAG_NAMES, TaggedSentence
from lexaudit.data.formats import read_table
from lexaudit.data.json_files import WORD_NAMES
from lexaudit.data.labels import is_usual_label
from lexaudit.data.options import Data, DataOptions
from lexaudit.data.read import LABEL_NAMES, PAIR_NAMES, TEXT_NAMES
from lexaudit.data.rows import Row
from lexaudit.data.search import RELEVANT_NAMES
from lexaudit.data.spans import SPAN_NAMES, holds_spans, is_conll

_ROWS_JUDGED = 1000


def recognise(data: Data, options: DataOptions, task: str | None) -> tuple[str | None, Any]:
    """The task, if the model or the data shows it, and the data, which may now be open."""
    first = data[0] if isinstance(data, Sequence) and data else None
    if isinstance(first, Row | TaggedSentence):
        return task or ("entities" if isinstance(first, TaggedSentence) else None), data
    if task is None and (options.qrels or _is_beir(data)):
        task = "search"
    if task is None and is_conll(data, options):
        task = "entities"
    if task not in (None, "classification"):
        return task, data
    named = [options.text_column, options.pair_column, *(options.label_column or "").split(",")]
    usual = [*TEXT_NAMES, *LABEL_NAMES, *(name for pair in PAIR_NAMES for name in pair)]
    table = read_table(data, options, [*filter(None, [*named, options.label_column]), *usual])
    if task:
        return task, table
    # A classifier's rows may have a spare column of any name, so the cells decide.
    lines = iter(table.lines)
    top = list(islice(lines, _ROWS_JUDGED))
    table = replace(table, lines=chain(top, lines))
    label = table.find([options.label_column] if options.label_column else LABEL_NAMES)
    spans, relevant = label or table.find(SPAN_NAMES), table.find(RELEVANT_NAMES)
    tagged = table.find(WORD_NAMES) and table.find(TAG_NAMES) and not table.find(TEXT_NAMES)
    if tagged or any(holds_spans(line.cells.get(spans or "")) for line in top):
        return "entities", table
    cells = (str(line.cells.get(relevant or "") or "0") for line in top)
    return "search" if not label and not all(map(is_usual_label, cells)) else None, table


def _is_beir(data: Data) -> bool:
    if not isinstance(data, str | os.PathLike):
        return False
    return os.path.isdir(Path(re.sub(r"queries\.jsonl$", "", os.fspath(data)), "qrels"))
