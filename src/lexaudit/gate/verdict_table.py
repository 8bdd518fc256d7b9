"""Reading a person's verdicts from a table, as the report's page saves it or as they type it."""

from collections.abc import Mapping, Sequence

from lexaudit.core.attack_records import Example
from lexaudit.core.edits import causes_of
from lexaudit.core.errors import InputError
from lexaudit.core.marks import Mark, Marks
from lexaudit.core.report import Report
from lexaudit.data.formats import read_table
from lexaudit.data.labels import label_key, listed
from lexaudit.data.options import Data, TableOptions
from lexaudit.data.table import cell_text
from lexaudit.gate.sample import sample_of, sampled_flip

_COLUMNS = ("index", "verdict", "method", "flip", "adversarial", "cause")
_SPELLINGS: dict[str, Mark | None] = {
    **dict.fromkeys(("accept", "accepted", "yes", "y", "true", "1"), "accept"),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "0", "exclude"), "reject"),
    "unmark": None,
}


def read_verdicts(data: Data, options: TableOptions, report: Report) -> Marks:
    """The report's marks, with the table's on top. A row with no verdict changes nothing."""
    assert report.attack
    table = read_table(data, options, _COLUMNS)
    columns = {name: table.find([name]) for name in _COLUMNS}
    if not ((columns["index"] or columns["cause"]) and columns["verdict"]):
        raise InputError(f"{table.name} needs the columns index and verdict; add a header.")
    rows = {str(row.index): row for row in report.examples}
    flips, causes = dict[str, Mark | None](), dict[str, Mark | None]()
    for line in table.lines:
        cells = {
            name: (cell_text(line.cells.get(at or "")) or "").strip()
            for name, at in columns.items()
        }
        key = "cause" if cells["cause"] and not cells["index"] else "index"
        where = f"The line of {table.name} for {key} '{cells[key][:30]}'"
        if line.problem:
            raise InputError(f"{where} cannot be read, as {line.problem}; mend it.")
        if not cells["verdict"]:
            continue
        if (spelling := label_key(cells["verdict"])) not in _SPELLINGS:
            raise InputError(f"{where} says '{spelling[:30]}'; write accept, reject or unmark.")
        if key == "cause":
            given, name = causes, cause_named(cells["cause"], report)
        elif flip := _flip_named(rows.get(label_key(cells["index"])), cells):
            given, name = flips, flip
        else:
            raise InputError(f"{where} names no flip of this report; was it made for another run?")
        if given.setdefault(name, _SPELLINGS[spelling]) != _SPELLINGS[spelling]:
            raise InputError(f"{where} contradicts an earlier line; keep one of them.")
    if not flips and not causes:
        raise InputError(f"{table.name} holds no verdict; write accept or reject beside an index.")
    earlier, sample = report.marks, sample_of(report.attack, report.examples)
    reviewed = [sample] if any(flips.get(one.id) for one in sample.flips) else []
    excluded = dict.fromkeys(earlier.excluded_causes, "reject") | causes
    return Marks(
        verdicts={flip: mark for flip, mark in (earlier.verdicts | flips).items() if mark},
        samples=tuple(dict.fromkeys([*earlier.samples, *reviewed])),
        excluded_causes=tuple(name for name, mark in excluded.items() if mark == "reject"),
    )


def cause_named(given: str, report: Report) -> str:
    """The report's own spelling of a cause."""
    shown: Sequence[str] = [one.name for one in report.attack.causes] if report.attack else ()
    every = (
        name
        for row in report.examples
        for _, flip in row.all_flips()
        for name in causes_of(row.text, flip.edits)
    )
    names = {label_key(name): name for name in (*every, *shown, *report.marks.excluded_causes)}
    if name := names.get(label_key(given.removeprefix("variation:"))):
        return name
    raise InputError(f"This report has no cause '{given[:60]}'; its causes are {listed(shown)}.")


def _flip_named(row: Example | None, cells: Mapping[str, str]) -> str | None:
    """The flip that fits every cell that is filled in.

    An index alone means the judge's best flip of the row, so that no earlier mark changes it.
    """
    if row is None:
        return None
    best, typed = sampled_flip(row), cells["adversarial"]
    fitting = [
        flip
        for method, flip in sorted(row.all_flips(), key=lambda one: one[1] is not best)
        if _loose(cells["method"]) in ("", method)
        and _loose(cells["flip"]) in ("", row.id_of(flip))
        and _loose(typed) in ("", _loose(flip.adversarial or ""))
    ]
    exact = [flip for flip in fitting if not typed or (flip.adversarial or "").strip() == typed]
    # Two flips may differ only in their capitals or their spaces.
    if not exact and len({flip.adversarial for flip in fitting}) > 1:
        raise InputError(
            f"Several flips of row {row.index} read like '{typed[:40]}'; copy one exactly, or name "
            "it in a flip column."
        )
    return next((row.id_of(flip) for flip in exact or fitting), None)


def _loose(text: str) -> str:
    return " ".join(text.casefold().split())
