"""The files of `--rewordings`: the user's table, and beside it what `--llm` has written."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from lexaudit.core.attack_records import Judgement
from lexaudit.core.errors import InputError
from lexaudit.core.options import StrPath
from lexaudit.core.output import write_whole
from lexaudit.core.record import Record
from lexaudit.data.formats import read_table
from lexaudit.data.options import TableOptions
from lexaudit.data.table import cell_text, column_key

WRITTEN_SUFFIX = ".written.jsonl"
_PLAIN_MARKS = str.maketrans("‘’“”–—", "''\"\"--")
_TEXT_COLUMNS = ("text", "original")
_REWORDING_COLUMN = re.compile(r"(?:rewording|paraphrase)s?\d*")
_KNOWN_COLUMNS = (*_TEXT_COLUMNS, "rewording", "rewordings", "paraphrase")


class Rewording(Record):
    text: str
    judgement: Judgement | None = None


class Written(Record):
    """A line of the written file: all that the endpoint wrote for one row, which may be nothing."""

    schema_version: Literal[1]
    text: str
    rewordings: tuple[Rewording, ...]


class Store:
    """Rewordings by their row's text, whatever its case, spacing and style of quotes."""

    def __init__(self, file: StrPath | None, encoding: str, may_be_new: bool) -> None:
        self._by_row: dict[str, list[Rewording]] = defaultdict(list)
        self.written_file: Path | None = None
        if file is None:
            return
        path = Path(file).expanduser()
        is_ours = path.name.endswith(WRITTEN_SUFFIX)
        written = path if is_ours else path.parent / (path.name + WRITTEN_SUFFIX)
        self.written_file = written
        if not (path.exists() or written.exists() or (may_be_new and path.parent.is_dir())):
            raise InputError(f"There is no file '{file}' for --rewordings; check the path.")
        for text, rewording in _pairs(path, encoding) if path.exists() and not is_ours else ():
            self._by_row[_key(text)].append(Rewording(text=rewording))
        for row in _read_written(written) if written.exists() else ():
            self._by_row.setdefault(_key(row.text), list(row.rewordings))

    def __contains__(self, text: str) -> bool:
        return _key(text) in self._by_row

    def of(self, text: str) -> Sequence[Rewording]:
        return self._by_row.get(_key(text), ())

    def rows_other_than(self, texts: Sequence[str]) -> int:
        return len(self._by_row.keys() - map(_key, texts))

    def most_for_a_row(self) -> int:
        return max(map(len, self._by_row.values()), default=0)

    def add(self, rows: Sequence[Written]) -> None:
        self._by_row.update((_key(row.text), list(row.rewordings)) for row in rows)
        if rows and (path := self.written_file):
            lines = path.read_bytes().splitlines() if path.exists() else []
            lines += [row.model_dump_json().encode() for row in rows]
            write_whole(path, b"".join(line + b"\n" for line in lines))


def _key(text: str) -> str:
    return " ".join(text.casefold().translate(_PLAIN_MARKS).split())


def _pairs(path: Path, encoding: str) -> Iterator[tuple[str, str]]:
    """A row may have several rewordings: on several lines, in several columns or in a list."""
    table = read_table(os.fspath(path), TableOptions(encoding=encoding), _KNOWN_COLUMNS)
    original = table.find(_TEXT_COLUMNS)
    columns = [one for one in table.columns if _REWORDING_COLUMN.fullmatch(column_key(one))]
    if not (original and columns):
        seen = ", ".join(f"'{column[:40]}'" for column in table.columns[:12])
        raise InputError(f"{path} needs the columns 'text' and 'rewording', and has only {seen}.")
    for number, line in enumerate(table.lines, 1):
        cells = (line.cells.get(column) for column in columns)
        values = (one for cell in cells for one in (cell if isinstance(cell, list) else [cell]))
        rewordings = [text for one in values if (text := (cell_text(one) or "").strip())]
        text = (cell_text(line.cells.get(original)) or "").strip()
        if problem := line.problem or (rewordings and not text and "it has no text"):
            raise InputError(f"Row {number} of {path} cannot be used, as {problem}; mend it.")
        yield from ((text, rewording) for rewording in rewordings)


def _read_written(path: Path) -> Iterator[Written]:
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                yield Written.model_validate_json(line)
        except ValidationError:
            raise InputError(
                f"Line {number} of {path} is not a row of rewordings as this version of lexaudit "
                "writes them; mend it, or move the file away."
            ) from None
