"""A result's records as plain columns, for a data frame."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from lexaudit.core.attack_records import Example
from lexaudit.core.checks import Result
from lexaudit.core.errors import InputError
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.report.views.flips import ShownFlip, all_flips, likeliest_first

Cells = dict[str, Any]

_OF_A_ROW = ("index", "text", "context", "label", "prediction", "confidence")
_OF_A_FLIP = ("adversarial", "adversarial_prediction", "adversarial_confidence", "chance", "counts")


def _flip_cells(one: ShownFlip) -> Cells:
    judged = one.flip.judgement
    return {
        **{name: getattr(one.row, name) for name in _OF_A_ROW},
        **{name: getattr(one.flip, name) for name in (*_OF_A_FLIP, "review")},
        "method": one.method or None,
        "causes": tuple(one.causes),
        "source": judged and judged.source,
        "reason": judged.reason if judged else one.row.reason,
    }


def _example_cells(row: Any) -> Cells:
    return _flip_cells(ShownFlip(row, row, row.method)) | {
        "outcome": row.outcome,
        "queries": row.queries,
    }


def _finding_cells(finding: Any) -> Cells:
    return {"id": finding.id, **dict(finding), "also": len(finding.also)}


_TABLES: dict[str, dict[str, Callable[[Any], Iterable[Record | Cells]]]] = {
    "Report": {
        "examples": lambda report: map(_example_cells, report.examples),
        "findings": lambda report: map(_finding_cells, report.findings),
        "flips": lambda report: map(_flip_cells, likeliest_first(all_flips(report))),
        "causes": lambda report: report.attack.causes if report.attack else (),
    },
    "Comparison": {"rows": lambda comparison: comparison.rows},
    "Drill": {"copies": lambda drill: (drill.control, *drill.plants)},
    "Plant": {"forms": lambda plant: plant.forms},
    "Repair": {"findings": lambda repair: map(_finding_cells, repair.rescan.findings)},
    "Replay": {"flips": lambda replay: (dict(one.flip) | dict(one) for one in replay.flips)},
    "ReportComparison": {"examples": lambda both: map(_example_cells, both.newly_flipping)},
    "Verification": {"findings": lambda result: map(_finding_cells, result.findings)},
    "Hardening": {
        "figures": lambda result: (
            {"model": when, **dict(getattr(result, when))} for when in ("before", "after")
        )
    },
}
"""By a result's class, with its main table first. Any other result is one row of its own fields."""


def table_of(result: Result, name: str | None) -> dict[str, list[Any]]:
    tables = _TABLES.get(type(result).__name__, {"fields": lambda result: [result]})
    tables = tables | {"checks": lambda result: result.checks}
    if name is None:
        name = "findings" if getattr(result, "attack", True) is None else next(iter(tables))
    if name not in tables:
        raise InputError(f"This result has no table '{name}'; choose from {', '.join(tables)}.")
    rows = [dict(_plain(dict(one))) for one in tables[name](result)]
    columns = dict.fromkeys(column for row in rows or _blank_rows(result, name) for column in row)
    return {column: [row.get(column) for row in rows] for column in columns}


def _blank_rows(result: Result, name: str) -> list[Cells]:
    """A model with no flips still has the columns, so that a test's code runs as usual."""
    if (type(result).__name__, name) != ("Report", "flips"):
        return []
    row = Example(index=0, text="", outcome="held")
    return [_flip_cells(ShownFlip(row, row))]


def _plain(cells: Cells) -> Iterator[tuple[str, Any]]:
    """A rate becomes several columns, a list of names one text, and what is nested is left out."""
    for name, value in cells.items():
        if isinstance(value, Rate):
            yield name, value.value
            yield from (
                (f"{name}_{part}", getattr(value, part)) for part in ("low", "high", "total")
            )
        elif isinstance(value, tuple) and all(isinstance(one, str | int) for one in value):
            yield from _plain({name: ", ".join(map(str, value))})
        elif isinstance(value, str):
            # Arrow refuses half a surrogate pair, which a model or a JSON file may hand us.
            yield name, value.encode(errors="backslashreplace").decode()
        elif isinstance(value, int | float | None):
            yield name, value
