"""Rows for an entity tagger: CoNLL columns, texts with spans, or texts alone."""

import json
import os
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, islice
from numbers import Integral
from pathlib import Path
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.core.spans import Span, split_tag
from lexaudit.data.entities import TAG_NAMES, TaggedSentence, entities, read_sentences
from lexaudit.data.formats import read_table
from lexaudit.data.json_files import WORD_NAMES
from lexaudit.data.labels import listed
from lexaudit.data.options import Data, DataOptions
from lexaudit.data.read import TEXT_NAMES, require_usable
from lexaudit.data.rows import Row
from lexaudit.data.sample import draw
from lexaudit.data.table import Line, Table, cell_text, parse_literal
from lexaudit.data.text_files import read_text, split_lines

SPAN_NAMES = ("spans", "entities", "ents", "annotations")
SPAN_FIELDS = (
    ("start_char", "start", "start_position", "start_offset"),
    ("end_char", "end", "end_position", "end_offset"),
    ("label_", "label", "entity_type", "entity_group", "type", "entity"),
)
"""spaCy's `start`, `end` and `label` are numbers of its own, so its other names come first."""
TABLE_SUFFIX = re.compile(r"\.(jsonl?|ndjson|parquet|pq|xls.?|ods|csv)(\.gz)?$", re.IGNORECASE)
_CONLL_LINE = re.compile(r"(\S+ +){1,9}(O|[BIESLU]-\S+)|([^\t ]+\t+){1,9}(O|[BIESLU]-\S+)(\t.*)?")
_USUAL_TYPES = (
    {"PER", "PERSON"},
    {"ORG", "ORGANIZATION", "ORGANISATION"},
    {"LOC", "LOCATION", "GPE"},
)


def read_tagged(data: Data | Table, options: DataOptions) -> list[Row]:
    """A row's label is a JSON list of its entities, each a start, an end and a type."""
    first = data[0] if isinstance(data, Sequence) and data else None
    if isinstance(first, TaggedSentence) or is_conll(data, options):
        return list(map(_of_sentence, read_sentences(data, options)))
    named = [name for name in (options.text_column, options.label_column) if name]
    table = read_table(data, options, [*named, *TEXT_NAMES, *SPAN_NAMES, *WORD_NAMES, *TAG_NAMES])
    if table.find(WORD_NAMES) and table.find(TAG_NAMES) and not table.find(SPAN_NAMES):
        return list(map(_of_sentence, read_sentences(table, options)))
    usual = (
        table.columns
        if len(table.columns) == 1 and not table.find(SPAN_NAMES)
        else [*TEXT_NAMES, "full_text"]
    )
    texts = table.require([options.text_column] if options.text_column else usual, "--text-column")
    spans = table.find([*SPAN_NAMES, "label", "labels"])
    if options.label_column:
        spans = table.require([options.label_column], "--label-column")
    rows = [_of_line(index, line, texts, spans) for index, line in draw(table.lines, options)]
    return require_usable(table, rows)


def is_conll(data: Any, options: DataOptions) -> bool:
    if not isinstance(data, str | os.PathLike) or TABLE_SUFFIX.search(os.fspath(data)):
        return False
    if not os.path.isfile(path := Path(data).expanduser()):
        return False
    lines = islice(split_lines(read_text(path, options.encoding)), 200)
    top = [line.strip()[:300] for line in lines if not line.startswith("#")]
    return 2 * sum(bool(_CONLL_LINE.fullmatch(line)) for line in top) > len(top)


def holds_spans(cell: Any) -> bool:
    cell = parse_literal(cell)
    cell = cell.get("entities") if isinstance(cell, Mapping) else cell
    return isinstance(cell, list | tuple) and any(_span(one, sys.maxsize) for one in cell)


def true_spans(label: str | None, names: Mapping[str, str]) -> tuple[Span, ...] | None:
    """None if the data does not say. `names` gives the model's name for a type."""
    if label is None:
        return None
    return tuple(Span(a, b, names.get(kind, kind)) for a, b, kind in json.loads(label))


def match_types(
    name: str, rows: Sequence[Row], types: Collection[str], label_map: Mapping[str, str]
) -> dict[str, str]:
    """The model's name for each of the data's types. Those that it does not tag keep their own."""
    names = {span.label: span.label for row in rows for span in true_spans(row.label, {}) or ()}
    for kind in names:
        alike = [one for same in _USUAL_TYPES if kind in same for one in same if one in types]
        names[kind] = alike[0] if kind not in types and len(alike) == 1 else kind
    names |= {old.upper(): new.upper() for old, new in label_map.items() if old.upper() in names}
    require_shared_types(name, types, set(names.values()))
    return names


def require_shared_types(name: str, types: Collection[str], in_data: Collection[str]) -> None:
    if types and in_data and set(in_data).isdisjoint(types):
        raise InputError(
            f"{name} tags {listed(sorted(types))}, and the data {listed(sorted(in_data))}; match "
            "them with --label-map or --labels."
        )


def _of_sentence(sentence: TaggedSentence) -> Row:
    starts = [0, *accumulate(len(word) + 1 for word in sentence.words)]
    spans = [(starts[a], starts[b] - 1, kind) for a, b, kind in entities(sentence.tags)]
    return Row(sentence.index, sentence.text, json.dumps(spans))


def _of_line(index: int, line: Line, texts: str, spans: str | None) -> Row:
    text = (cell_text(line.cells.get(texts)) or "").encode(errors="replace").decode()
    problem = line.problem or (None if text.strip() else "its text is empty")
    if spans is None:
        return Row(index, text, problem=problem)
    cell = parse_literal(line.cells.get(spans))
    # spaCy's training pairs hold them under one more key.
    cell = cell.get("entities") if isinstance(cell, Mapping) and "entities" in cell else cell
    found = (
        [_span(one, len(text)) for one in list(cell)]
        if cell is not None and cell_text(cell) is None
        else []
    )
    if None in found or (cell_text(cell) or "").strip():
        problem = problem or "its spans are not each a start, an end and a label within the text"
        return Row(index, text, problem=problem)
    return Row(index, text, json.dumps(sorted(filter(None, found))), problem=problem)


def _span(item: Any, length: int) -> tuple[int, int, str] | None:
    if isinstance(item, Mapping):
        item = [next((item[name] for name in names if name in item), None) for names in SPAN_FIELDS]
    match item:
        case [Integral() as a, Integral() as b, str(kind)] if 0 <= int(a) < int(b) <= length:
            return int(a), int(b), split_tag(kind.strip())[1]
    return None
