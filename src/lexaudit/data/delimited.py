"""CSV and TSV as people save them."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lexaudit.core.errors import InputError
from lexaudit.data.options import TableOptions
from lexaudit.data.table import HEADER_SEARCH_ROWS, Table, find_header, is_blank, table_of_grid
from lexaudit.data.text_files import MAX_BYTES, read_unfenced, split_lines

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_MARKDOWN_RULE = re.compile(r"\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?")


def read_delimited(path: Path, options: TableOptions, known: Collection[str], usual: str) -> Table:
    """`usual` is the separator that the file's name suggests."""
    text = read_unfenced(path, options.encoding)
    return table_of_delimited(path, text, options.separator, options.header, known, usual)


def header_names(text: str, known: Collection[str]) -> int:
    """How many known column names head a text that may be no table at all."""
    csv.field_size_limit(MAX_BYTES)
    counts = [0]
    for separator in _SEPARATORS:
        top = _top(text, separator)
        position, names = find_header(top, known)
        width, below = len(top[position]), top[position + 1 :]
        # One name may be chance ("Review, then send"), unless the rows below bear it out.
        fitting = sum(len(row) == width for row in below)
        if width == 1:
            counts.append(int(position == 0 and names and _top(text, _NO_SEPARATOR)[0] == top[0]))
        elif names > 1 or fitting > 0.8 * len(below):
            counts.append(names)
    return max(counts)


def table_of_delimited(
    path: Path, text: str, given: str | None, header: bool, known: Collection[str], usual: str
) -> Table:
    csv.field_size_limit(MAX_BYTES)
    if re.match(r"[^\r\n]*\r", text):
        # Windows line ends reach into multi-line cells too.
        text = re.sub(r"\r\n?", "\n", text)
    if given in (None, "|") and any(map(_MARKDOWN_RULE.fullmatch, islice(split_lines(text), 1, 4))):
        return table_of_grid(str(path), _markdown_rows(text), known, header)
    if hint := re.match(r"sep=(.)\n", text):
        usual, text = hint[1], text[hint.end() :]
    separator = {"tab": "\t", "\\t": "\t", "none": _NO_SEPARATOR}.get(given or "", given)
    if separator is None:
        separator = max(usual + _SEPARATORS, key=lambda one: _fit(text, one, known, header))
        top = _top(text, separator)
        position, names = find_header(top, known)
        if header and names and len(top[position]) == 1:
            separator = _NO_SEPARATOR  # With one column, a comma is part of the text.
    elif len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--separator is '{separator}'; give one character, tab or none.")
    if separator in ("\t", _NO_SEPARATOR) and _quotes_are_text(text, separator):
        grid: Iterator[list[str]] = (line.split(separator) for line in split_lines(text))
    else:
        grid = _parse(path, text, separator, _is_padded(text, separator, known))
    return table_of_grid(str(path), grid, known, header)


def _markdown_rows(text: str) -> Iterator[list[str]]:
    for line in map(str.strip, split_lines(text)):
        if not _MARKDOWN_RULE.fullmatch(line):
            cells = re.split(r"(?<!\\)\|", line.removeprefix("|"))
            yield [cell.strip(" \t").replace("\\|", "|") for cell in cells]


def _top(text: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text[: 2**20], newline=""), delimiter=separator)
    return list(islice((row for row in rows if not is_blank(row)), HEADER_SEARCH_ROWS)) or [[]]


def _fit(text: str, separator: str, known: Collection[str], header: bool) -> tuple[int, int]:
    """The right separator shows known names in the header, and rows as wide as the header."""
    top = _top(text, separator)
    position, names = find_header(top, known) if header else (0, 0)
    width = len(top[position])
    return names, sum(len(row) == width > 1 for row in top[position:])


def _is_padded(text: str, separator: str, known: Collection[str]) -> bool:
    """Whether the header is typed as `label, text`, so that such spaces are not part of a text."""
    top = _top(text, separator)
    return any(cell.startswith(" ") for cell in top[find_header(top, known)[0]][1:])


def _quotes_are_text(text: str, separator: str) -> bool:
    """Spreadsheets quote TSV cells; scripts and data sets such as GLUE do not."""
    with suppress(csv.Error):
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True):
            if any("\n" in cell and separator in cell for cell in row):
                # Either one odd cell, or whole rows swallowed between two stray quotes.
                return len({line.count(separator) for line in split_lines(text)}) == 1
        return False
    return True


def _parse(path: Path, text: str, separator: str, padded: bool) -> Iterator[list[str]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, strict=True, skipinitialspace=padded
    )
    start = 1
    try:
        for row in reader:
            yield row
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"The row on line {start} of {path} has a quotation mark that does not close its "
            'cell; put the cell in quotes, and write each quotation mark inside it as "".'
        ) from None
