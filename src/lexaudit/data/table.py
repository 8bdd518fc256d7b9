"""Named columns of text, whichever format they came from."""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from lexaudit.core.errors import InputError

HEADER_SEARCH_ROWS = 50


@dataclass(frozen=True, slots=True)
class Line:
    """One row of a table. `cells` lacks the columns for which the row has no value."""

    cells: Mapping[str, Any]
    problem: str | None = None


@dataclass(frozen=True)
class Table:
    name: str
    columns: Sequence[str]
    lines: Iterable[Line]
    """Can be read once, and only as far as needed. Empty rows are left out."""

    def find(self, names: Iterable[str]) -> str | None:
        """The column that has the earliest of these names, in any case or spacing."""
        for name in names:
            found = [column for column in self.columns if column_key(column) == column_key(name)]
            if len(found) > 1 and found.count(name) != 1:
                raise InputError(
                    f"{self.name} has {len(found)} columns called '{name}'; rename all but one."
                )
            if found:
                return name if name in found else found[0]
        return None

    def require(self, names: Sequence[str], option: str) -> str:
        """As `find`, but stop with a sentence that names the option to use."""
        column = self.find(names)
        if column is None:
            wanted = " or ".join(f"'{name}'" for name in names[:3])
            seen = ", ".join(f"'{column[:40]}'" for column in self.columns[:12])
            raise InputError(
                f"{self.name} has no column called {wanted}, only {seen}; name the right one with "
                f"{option}, or pass --no-header and its number if the file has no header."
            )
        return column


def column_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def cell_text(value: Any) -> str | None:
    """A cell as the user sees it: empty if it has no value, None if it holds a list or the like."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return None if isinstance(value, Collection) else str(value)


def parse_literal(cell: Any) -> Any:
    """The list or object that a cell spells out, as JSON or as pandas saves one; else the cell."""
    if isinstance(cell, str) and cell.lstrip()[:1] in ("[", "{"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(cell.strip())
    return cell


def is_blank(cells: Iterable[Any]) -> bool:
    return all((text := cell_text(cell)) is not None and not text.strip() for cell in cells)


def find_header(top: Sequence[Sequence[str]], known: Collection[str]) -> tuple[int, int]:
    """Which row is the header, and how many known column names it has.

    A title above the header, or a label below it, can be a known name too ("Review").
    """
    keys = {column_key(name) for name in known}
    widths = [sum(bool(cell.strip()) for cell in row) for row in top]
    matches = [len(keys & {column_key(cell) for cell in row if len(cell) < 200}) for row in top]
    found = [
        number
        for number, count in enumerate(matches)
        if count > 1 or (count and widths[number] > max(widths[:number], default=0))
    ]
    # Under a title, the header of a single column is no wider than the title.
    found = found or [number for number, count in enumerate(matches[:4]) if count == max(widths)]
    if not found:
        return widths.index(max(widths)), 0
    if widths[found[0]] == 1 and len(found) > 1 and found[1] - found[0] < 4:
        del found[0]
    return found[0], matches[found[0]]


def table_of_grid(
    name: str, grid: Iterable[Sequence[str]], known: Collection[str], header: bool
) -> Table:
    """A table from rows of cells, such as a spreadsheet's."""
    rows = (row for row in grid if not is_blank(row))
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    if not top:
        raise InputError(f"{name} is empty; give a file with at least one row.")
    if header:
        position, _ = find_header(top, known)
        columns, top = [cell.strip() for cell in top[position]], top[position + 1 :]
    else:
        columns = [str(number + 1) for number in range(len(top[0]))]
    return Table(name, [column for column in columns if column], _lines(columns, chain(top, rows)))


def _lines(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[Line]:
    for row in rows:
        if len(columns) > 1 and [cell.strip() for cell in row] == columns:
            continue  # Files joined end to end repeat their header.
        overflows = not is_blank(row[len(columns) :])
        problem = "it has more cells than the header (a separator outside quotes?)"
        yield Line(dict(zip(columns, row, strict=False)), problem if overflows else None)


def table_of_records(name: str, records: Iterable[Any]) -> Table:
    """A table from dictionaries, bare texts, (text, label) pairs or ready `Line`s."""
    lines = (
        line for line in map(_as_line, records) if line.problem or not is_blank(line.cells.values())
    )
    top = list(islice(lines, 1000))
    if not top:
        raise InputError(f"{name} is empty; give at least one row.")
    columns = list(dict.fromkeys(column for line in top for column in line.cells))
    if not columns:
        raise InputError(f"No row of {name} can be used: {top[0].problem}.")
    return Table(name, columns, chain(top, lines))


def _as_line(record: Any) -> Line:
    if isinstance(record, Line):
        return record
    if isinstance(record, Mapping):
        return Line({str(column): value for column, value in record.items()})
    if record is None or isinstance(record, str | float):
        return Line({"text": record})
    if isinstance(record, tuple | list) and len(record) == 2:
        text, label = record
        if isinstance(text, tuple | list) and len(text) == 2:
            return Line({"text": text[0], "text_pair": text[1], "label": label})
        return Line({"text": text, "label": label})
    return Line({}, "it is not a text, a (text, label) pair or an object with named fields")
