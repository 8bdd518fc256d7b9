"""Labels for a model that may flag a text for several things: a list, or a column for each.

Either is held in `Row.label` as text, since a function names its labels only by answering.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.data.labels import label_key, match_labels, means_unflagged
from lexaudit.data.placeholders import is_placeholder
from lexaudit.data.rows import Row
from lexaudit.data.table import Line, cell_text, column_key

Truth = dict[str, bool]
"""By label, for those of which the data says something."""

_MARKS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_FRACTION = re.compile(r"0[.,]\d+(e-\d+)?|\d([.,]\d+)?e-\d+")


def list_text(value: Any) -> str:
    """A label cell as text, whether it holds one label, a list, or a mark for each label."""
    if (text := cell_text(value)) is not None:
        return text.strip()
    if isinstance(value, Mapping):
        return json.dumps({str(name): list_text(mark) for name, mark in value.items()})
    return json.dumps([list_text(one) for one in value])


def mark_columns(lines: Sequence[Line], columns: Sequence[str]) -> list[str]:
    """The columns that mostly hold 0, 1 and the like, and so may each be a label's."""

    def is_mark(cell: Any) -> bool:
        key = label_key(list_text(cell))
        return key in _MARKS or is_placeholder(key) or bool(_FRACTION.fullmatch(key))

    usable = [line.cells for line in lines if not line.problem]
    return [
        column
        for column in columns
        if 2 * sum(is_mark(cells.get(column)) for cells in usable) > len(usable)
    ]


def flag_truth(
    rows: Sequence[Row],
    watched: Sequence[str],
    known: Sequence[str],
    by_number: Sequence[str],
    mapping: Mapping[str, str],
) -> dict[int, Truth]:
    """By row index, which of the `watched` labels ought to be flagged.

    `known` are the model's labels in its order. `by_number` is what a bare 0, 1 and so on stand
    for, and is empty where that could be read in two ways.
    """
    cells = {
        row.index: _parsed(row.label, known, mapping)
        for row in rows
        if row.label is not None and not row.problem
    }
    lists = [cell for cell in cells.values() if isinstance(cell, list) and cell]
    if len(known) > 1 and all(len(one) == len(known) and _all_marks(one) for one in lists):
        cells |= {
            index: dict(zip(known, cell, strict=True))
            for index, cell in cells.items()
            if isinstance(cell, list) and cell
        }
    elif any(isinstance(one, list) and len(one) > 2 and _all_marks(one) for one in lists):
        raise InputError(
            f"The data's lists of 0 and 1 do not each have {len(known)} places, one for each of "
            "the model's labels; give names in the lists, or a column for each label."
        )
    mapped = {label_key(source): target for source, target in mapping.items()}
    bare = {label_key(cell) for cell in cells.values() if isinstance(cell, str)} - mapped.keys()
    if lists or not bare <= _MARKS.keys():
        # Beside other labels a number is a place in the model's order.
        by_number = known if len(known) > 1 else by_number
    elif bare and not by_number:
        raise InputError(
            f"The data's labels are 0 and 1, and the model has {len(known)} labels; watch the one "
            f"that they are about, as in --flag-at '{watched[0]}=0.5', or give a column for each."
        )
    meanings: dict[tuple[str, bool], str | None] = {}

    def meaning(spelling: str, listed: bool) -> str | None:
        if (spelling, listed) not in meanings:
            name = mapped.get(label_key(spelling), spelling)
            numbered = label_key(name).isdecimal() or label_key(name) in _MARKS
            order = by_number if numbered and not listed and name == spelling else known
            meanings[spelling, listed] = _label_for(name, order, numbered)
        return meanings[spelling, listed]

    truth: dict[int, Truth] = {}
    for index, cell in cells.items():
        if isinstance(cell, dict):
            truth[index] = _marked(cell, watched, mapped)
        else:
            listed = isinstance(cell, list)
            named = {meaning(one, listed) for one in (cell if listed else [str(cell)])}
            truth[index] = {label: label in named for label in watched}
    return {index: one for index, one in truth.items() if one}


def _label_for(spelling: str, labels: Sequence[str], numbered: bool) -> str | None:
    key = label_key(spelling)
    if numbered and key in _MARKS and not any(label_key(label) == key for label in labels):
        spelling = str(int(_MARKS[key]))
    try:
        return match_labels([Row(0, "", spelling)], labels)[spelling]
    except InputError as error:
        if not numbered and means_unflagged(spelling):
            return None
        raise InputError(f"{error} Map it to none if it calls for no flag.") from None


def _marked(marks: Mapping[str, str], watched: Sequence[str], mapped: Mapping[str, str]) -> Truth:
    labels = {column_key(label): label for label in watched}
    truth: Truth = {}
    for column, mark in marks.items():
        label = labels.get(column_key(mapped.get(label_key(column), column)))
        if label is None or is_placeholder(mark):
            continue
        if label_key(mark) not in _MARKS:
            raise InputError(
                f"The column '{column[:60]}' holds '{mark[:30]}'; write 1 where a row ought to be "
                "flagged, 0 where it ought not, and nothing where that is not known."
            )
        truth[label] = truth.get(label, False) or _MARKS[label_key(mark)]
    return truth


def _all_marks(cell: Sequence[str]) -> bool:
    return all(label_key(one) in _MARKS for one in cell)


def _parsed(
    text: str, known: Collection[str], mapped: Collection[str]
) -> str | list[str] | dict[str, str]:
    """One label, a list, or marks by label. Lists come as JSON, Python or NumPy write them."""
    if label_key(text) in map(label_key, (*known, *mapped)):
        return text
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        if isinstance(value, dict) and value:
            return {name: list_text(mark) for name, mark in value.items()}
        if isinstance(value, list):
            return list(filter(None, map(list_text, value)))
    inner = re.fullmatch(r"[\[({](.*)[\])}]", text, re.DOTALL)
    body = inner[1] if inner else text
    if inner and (quoted := re.findall(r"""'([^']*)'|"([^"]*)\"""", body)):
        return [first or second for first, second in quoted]
    parts = [part.strip() for part in re.split(r"[,;|\n]", body) if part.strip()]
    words = body.split()
    if len(parts) == 1 and (
        all(re.fullmatch(r"\d+\.?0*", word) for word in words)
        or {*map(label_key, words)} <= {*map(label_key, (*known, *mapped))}
    ):
        parts = [word.rstrip(".") for word in words]
    return parts[0] if len(parts) == 1 and not inner else parts
