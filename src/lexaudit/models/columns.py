"""Answers that come as a table, with a named output for each column."""

from collections.abc import Mapping, Sequence
from typing import Any

from lexaudit.core.errors import InputError

_SCORES = ("prob", "score", "logit", "confidence")
_LABELS = ("label", "class", "predict", "categor")


def by_row(columns: Mapping[str, Sequence[Any]]) -> Sequence[Any]:
    """An answer for each row, in a form that AnswerReader takes."""
    if len(columns) == 1:
        return next(iter(columns.values()))
    kinds = {
        name: next((type(cell) for cell in cells if cell is not None), float)
        for name, cells in columns.items()
    }
    vectors = [name for name, kind in kinds.items() if kind in (list, dict)]
    numbers = [name for name, kind in kinds.items() if kind is float]
    vectors = _likeliest(vectors, _SCORES) or vectors
    stated = _likeliest([name for name in kinds if kinds[name] in (str, int, bool)], _LABELS)
    if len(vectors) > 1 or len(stated) > 1 or not (vectors or stated or len(numbers) > 1):
        raise InputError(
            "The model has several outputs that could each be its answer; name the one for the "
            "class `label`, or for an endpoint choose one with --response-path."
        )

    def answer(row: dict[str, Any]) -> Any:
        scores = row[vectors[0]] if vectors else {name: row[name] for name in numbers}
        if not stated:
            return None if not vectors and None in scores.values() else scores
        if (label := row[stated[0]]) is None:
            return None
        if vectors or len(numbers) > 1:
            return {"label": label, "scores": scores}
        # Under one half, a lone score may as well be that of the second class as of this one.
        lone = row[numbers[0]] if _likeliest(numbers, _SCORES) else None
        return {"label": label, "score": lone if lone and 0.5 <= lone <= 1 else None}

    rows = zip(*columns.values(), strict=True)
    return [answer(dict(zip(columns, row, strict=True))) for row in rows]


def _likeliest(names: list[str], hints: Sequence[str]) -> list[str]:
    """The names that hold the first of the hints that any holds."""
    found = ([name for name in names if hint in name.lower()] for hint in hints)
    return next(filter(None, found), [])
