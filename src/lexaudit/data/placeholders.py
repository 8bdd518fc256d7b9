"""Labels such as -1 and n/a, which stand for no label at all."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from lexaudit.data.labels import label_key
from lexaudit.data.rows import Row

_PLACEHOLDERS = {
    *("", "-1", "-100", "-", "?", "nan", "null", "n/a", "<na>", "unlabeled", "unlabelled"),
    *("#n/a", "#div/0!", "#ref!", "#value!", "#name?"),
}
_FEWEST_OF_A_CLASS = 3


def is_placeholder(label: str) -> bool:
    return label_key(label) in _PLACEHOLDERS


def mark_placeholders(
    rows: list[Row], spellings: Mapping[str, int], classes: Collection[str], mapped: Iterable[str]
) -> list[Row]:
    """Give a `problem` to rows with no real label. `spellings` counts the whole file's labels."""
    counts = _count_keys(spellings)
    placeholders = _PLACEHOLDERS - {label_key(name) for name in (*classes, *mapped) if name}
    if _minus_one_is_a_class(counts, three_expected=len(classes) == 3):
        placeholders -= {"-1"}
    if counts.keys() <= placeholders:
        # Such as a benchmark's test split: data without labels.
        return [replace(row, label=None) for row in rows]
    return [
        replace(row, label=row.label or None, problem=row.problem or _unlabelled(row.label))
        if label_key(row.label or "") in placeholders
        else row
        for row in rows
    ]


def with_minus_one_as_a_class(rows: Sequence[Row]) -> list[Row]:
    """The rows as training takes them: with no model to say otherwise, -1, 0 and 1 are classes."""
    counts = _count_keys(Counter(row.label or "" for row in rows))
    if not _minus_one_is_a_class(counts, three_expected=True):
        return list(rows)
    return [
        replace(row, problem=None)
        if label_key(row.label or "") == "-1" and row.problem == _unlabelled(row.label)
        else row
        for row in rows
    ]


def with_placeholders_unlabelled(rows: Sequence[Row]) -> list[Row]:
    """The rows as hardening takes them: the model's own answer can stand in for a label."""
    return [
        replace(row, label=None, problem=None) if row.problem == _unlabelled(row.label) else row
        for row in rows
    ]


def _count_keys(spellings: Mapping[str, int]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for spelling, count in spellings.items():
        counts[label_key(spelling)] += count
    return counts


def _minus_one_is_a_class(counts: Counter[str], three_expected: bool) -> bool:
    others = counts.keys() - _PLACEHOLDERS
    if "-2" in others:
        return True
    signs = others == {"1"} or (others == {"0", "1"} and three_expected)
    return signs and min(counts["-1"], counts["1"]) >= _FEWEST_OF_A_CLASS


def _unlabelled(label: str | None) -> str:
    if not label:
        return "its label is empty"
    return f"its label, {label}, is a placeholder (if it is a class, name it with --label-map)"
