"""A .txt file, whose name says nothing of whether its lines are bare texts or hold labels too."""

import io
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import dropwhile, islice
from pathlib import Path

from lexaudit.core.errors import InputError
from lexaudit.data.delimited import header_names, table_of_delimited
from lexaudit.data.json_files import is_json, table_of_json
from lexaudit.data.labels import is_usual_label, label_key
from lexaudit.data.options import TableOptions
from lexaudit.data.table import Line, Table, table_of_records
from lexaudit.data.text_files import read_unfenced, split_lines

_LINES_JUDGED = 1000
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)[ \t]*")
_SEPARATORS = {
    "\t": "a tab",
    ",": "a comma",
    ";": "a semicolon",
    "|": "|",
    "@": "@",
    " ": "a space",
}


def read_plain(path: Path, options: TableOptions, known: Collection[str]) -> Table:
    """A label left inside its text would be edited like any word, so none may pass for text."""
    text = read_unfenced(path, options.encoding)
    top = [line.strip() for line in islice(split_lines(text), _LINES_JUDGED)]
    if is_json(text):
        return table_of_json(path, text, options, known)
    if any(map(_FASTTEXT_LABEL.search, top)):
        return Table(str(path), ("text", "label"), map(_fasttext_line, split_lines(text)))
    if not options.header:
        _refuse_columns(path, top, "@ ")
        return table_of_delimited(path, text, None, False, known, "\t")
    names = header_names(text, known)
    tabbed = [line.split("\t") for line in top if "\t" in line]
    if names < 2 and _splits_into_columns(top, "\t") and (columns := _text_and_label(tabbed)):
        lines = io.StringIO(text, newline="")
        below_title = "".join(dropwhile(lambda line: "\t" not in line.strip(), lines))
        table = table_of_delimited(path, below_title, "\t", False, known, "\t")
        return Table(table.name, columns, (_renamed(line, columns) for line in table.lines))
    if names:
        return table_of_delimited(path, text, None, True, known, "\t")
    _refuse_columns(path, top, _SEPARATORS)
    return table_of_records(str(path), split_lines(text))


def _refuse_columns(path: Path, lines: Sequence[str], separators: Iterable[str]) -> None:
    for separator in separators:
        if _splits_into_columns(lines, separator):
            raise InputError(
                f"The lines of {path} seem to hold a label or another column, set off by "
                f"{_SEPARATORS[separator]}; save it as CSV with a header such as text,label, or "
                "pass --no-header and --separator with the numbers of --text-column and "
                "--label-column. If each line is one whole text, pass --no-header --separator none."
            )


def _fasttext_line(line: str) -> Line:
    labels = list(dict.fromkeys(_FASTTEXT_LABEL.findall(line)))
    cells = {"text": _FASTTEXT_LABEL.sub("", line).strip(), "label": "".join(labels[:1])}
    return Line(cells, "it has several labels" if len(labels) > 1 else None)


def _text_and_label(rows: Sequence[Sequence[str]]) -> tuple[str, str] | None:
    """The names of two columns with no header, if just one of them looks like labels."""
    if sum(len(row) == 2 for row in rows) < 0.9 * len(rows):
        return None
    first, last = ([label_key(row[at]) for row in rows] for at in (0, -1))
    if _are_labels(first) == _are_labels(last):
        return None
    labels, texts = (first, last) if _are_labels(first) else (last, first)
    # A first label that never comes again may be a header, and a number that never does, an id.
    if (len(rows) > 2 or labels is first) and labels.count(labels[0]) == 1:
        return None
    if not any(character.isalpha() for text in texts for character in text):
        return None
    return ("label", "text") if labels is first else ("text", "label")


def _renamed(line: Line, columns: Sequence[str]) -> Line:
    return Line(dict(zip(columns, line.cells.values(), strict=False)), line.problem)


def _splits_into_columns(lines: Sequence[str], separator: str) -> bool:
    rows = [line.split(separator) for line in lines if separator in line]
    if separator == "\t":
        return len(rows) > len(lines) / 4
    if len(rows) < max(2, 0.8 * len(lines)):
        return False
    for at, after_separator in ((0, 1), (-1, -1)):
        values = [row[at].strip(' "') for row in rows]
        usual = [value for value in values if is_usual_label(value)]
        if separator == " ":
            usual = [value for value in usual if value.lower() not in ("yes", "no")]
        if len(usual) >= max(2, 0.9 * (len(rows) - 1)) and len(set(usual)) <= max(3, len(rows) / 2):
            return True
        # Prose has a space after its commas, and may well begin or end with the same few words.
        tight = separator != " " and not any(row[after_separator][:1] == " " for row in rows)
        if tight and _are_labels(values):
            return True
    return False


def _are_labels(values: Sequence[str]) -> bool:
    distinct = set(values)
    if any(len(value) > 60 or len(value.split()) > 3 for value in distinct):
        return False
    return len(distinct) <= len(values) / 2 or all(map(is_usual_label, distinct))
