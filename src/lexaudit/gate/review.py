"""A person's marks on flips: reading them from a table, and applying them to a report."""

import hashlib
import json
from collections.abc import Mapping
from typing import Literal

from lexaudit.core.attack_records import Attempt, Example, Mark
from lexaudit.core.errors import InputError
from lexaudit.core.record import Record
from lexaudit.core.report import Report
from lexaudit.data.formats import read_table
from lexaudit.data.labels import label_key
from lexaudit.data.options import Data, TableOptions
from lexaudit.data.table import cell_text
from lexaudit.gate.limits import judged
from lexaudit.gate.summary import leading, recounted

_COLUMNS = ("index", "verdict", "method", "flip", "adversarial")
_SPELLINGS: dict[str, Mark | None] = {
    **dict.fromkeys(("accept", "accepted", "yes", "y", "true", "1"), "accept"),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "0"), "reject"),
    "unmark": None,
}


class Marks(Record):
    """Verdicts by `flip_id`, so that they hold for the same flip in any later run."""

    schema_version: Literal[1] = 1
    verdicts: dict[str, Mark] = {}


def flip_id(row: Example, attempt: Attempt) -> str:
    return texts_id(row.text, row.context, attempt.adversarial)


def texts_id(text: str, context: str | None, adversarial: str | None) -> str:
    texts = json.dumps([text, context, adversarial])
    # The letter keeps a spreadsheet from reading it as a number.
    return "f" + hashlib.sha256(texts.encode()).hexdigest()[:16]


def marked(report: Report, marks: Marks) -> Report:
    """The report as these marks, and no others, leave its rates and its gate."""
    if report.attack is None:
        return report
    order = [method.method for method in report.attack.methods]
    examples = tuple(_marked_row(row, order, marks.verdicts) for row in report.examples)
    changes = {"examples": examples, "attack": recounted(report.attack, examples)}
    return judged(report.model_copy(update=changes))


def _marked_row(row: Example, order: list[str], verdicts: Mapping[str, Mark]) -> Example:
    if row.outcome != "flipped":
        return row
    every = {**row.other_methods, str(row.method): row.own_attempt()}
    attempts = {
        name: one.model_copy(update={"review": verdicts.get(flip_id(row, one))})
        for name in order
        if (one := every.get(name))
    }
    return row.model_copy(update=leading(attempts) | {"queries": row.queries})


def read_verdicts(data: Data, options: TableOptions, report: Report, earlier: Marks) -> Marks:
    """The earlier marks, with the table's on top. A row with no verdict changes nothing."""
    table = read_table(data, options, _COLUMNS)
    columns = {name: table.find([name]) for name in _COLUMNS}
    if not (columns["index"] and columns["verdict"]):
        raise InputError(f"{table.name} needs the columns index and verdict; add a header.")
    # Which flip an index means must not depend on the marks so far.
    rows = {str(row.index): row for row in marked(report, Marks()).examples}
    given: dict[str, Mark | None] = {}
    for line in table.lines:
        cells = {
            name: (cell_text(line.cells.get(at or "")) or "").strip()
            for name, at in columns.items()
        }
        where = f"The line of {table.name} for index '{cells['index'][:30]}'"
        if line.problem:
            raise InputError(f"{where} cannot be read, as {line.problem}; mend it.")
        if not cells["verdict"]:
            continue
        if (spelling := label_key(cells["verdict"])) not in _SPELLINGS:
            raise InputError(f"{where} says '{spelling[:30]}'; write accept, reject or unmark.")
        flip = _flip_named(rows.get(label_key(cells["index"])), cells)
        if flip is None:
            raise InputError(f"{where} names no flip of this report; was it made for another run?")
        if given.setdefault(flip, _SPELLINGS[spelling]) != _SPELLINGS[spelling]:
            raise InputError(f"{where} contradicts an earlier line; keep one of them.")
    if not given:
        raise InputError(f"{table.name} holds no verdict; write accept or reject beside an index.")
    return Marks(verdicts={flip: mark for flip, mark in (earlier.verdicts | given).items() if mark})


def _flip_named(row: Example | None, cells: Mapping[str, str]) -> str | None:
    """The row's first flip that fits every cell that is filled in."""
    for method, attempt in row.attempts.items() if row else ():
        if row and attempt.adversarial is not None:
            flip = flip_id(row, attempt)
            own = {"method": method, "flip": flip, "adversarial": attempt.adversarial}
            if all(_loose(cells[name]) in ("", _loose(value)) for name, value in own.items()):
                return flip
    return None


def _loose(text: str) -> str:
    return " ".join(text.casefold().split())
