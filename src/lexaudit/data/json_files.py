"""JSON Lines, and the shapes in which one JSON value holds a whole table."""

import json
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from lexaudit.core.errors import InputError, first_line
from lexaudit.data.options import TableOptions
from lexaudit.data.table import Line, Table, column_key, table_of_records
from lexaudit.data.text_files import split_lines

WORD_NAMES = ("tokens", "words")
"""Columns whose every cell is a list."""


def table_of_json(path: Path, text: str, options: TableOptions, known: Collection[str]) -> Table:
    records: Iterable[Any]
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        first = _parse(next(split_lines(text), ""))
        if ".json" in map(str.lower, path.suffixes) and isinstance(first, Line):
            raise InputError(f"{path} is not valid JSON ({first_line(error)}); mend it.") from None
        records = map(_parse, split_lines(text))
    else:
        records = whole if isinstance(whole, list) else [whole]
        if isinstance(whole, dict) and not set(WORD_NAMES) & set(map(column_key, whole)):
            records = records_of_object(whole, known) or records
    if not options.header:
        records = (dict(enumerate(one, 1)) if isinstance(one, list) else one for one in records)
    return table_of_records(str(path), records)


def is_json(text: str) -> bool:
    """Whether the text is one list or object, or mostly lines that are."""
    top = [_parse(line) for line in islice(split_lines(text), 100)]
    if sum(isinstance(value, dict | list) for value in top) > len(top) / 2:
        return True
    return isinstance(_parse(text), dict | list)


def records_of_object(whole: Mapping[Any, Any], known: Collection[str]) -> list[Any] | None:
    """The rows of a table kept as one object, as by pandas' `to_json` and `to_dict`."""
    data, columns, values = whole.get("data"), whole.get("columns"), list(whole.values())
    if isinstance(data, list) and all(isinstance(row, Mapping) for row in data):
        return data
    if isinstance(data, list) and isinstance(columns, list):
        names = list(map(str, columns))
        return [dict(zip(names, r, strict=False)) if isinstance(r, list) else r for r in data]
    if all(isinstance(value, Mapping) for value in values):
        keys = list(dict.fromkeys(key for value in values for key in value))
        usual = set(map(column_key, known))
        outer, inner = (sum(column_key(str(n)) in usual for n in names) for names in (whole, keys))
        if _are_numbers(keys) or (len(whole) > 1 and outer > inner):
            return [{name: cells.get(key) for name, cells in whole.items()} for key in keys]
        return values
    if all(isinstance(value, Collection) and not isinstance(value, str) for value in values):
        if len(set(map(len, values))) > 1:
            return None
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    return values if _are_numbers(whole) else None


def _are_numbers(keys: Iterable[Any]) -> bool:
    return all(str(key).isdecimal() for key in keys)


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return Line({}, "its line is not valid JSON")
