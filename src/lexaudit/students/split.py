"""Choosing the rows that training uses and those that it never sees."""

from collections import Counter
from collections.abc import Sequence

from lexaudit.core.errors import InputError
from lexaudit.core.progress import say
from lexaudit.data.rows import Row
from lexaudit.models.adapters.student.card import HeldOut

FEWEST_ROWS = 10


def learnable(rows: Sequence[Row], need_labels: bool = True) -> list[Row]:
    """The rows that can be learned from. The others are counted aloud."""
    faults = [_fault(row, need_labels) for row in rows]
    usable = [row for row, fault in zip(rows, faults, strict=True) if fault is None]
    for fault, count in Counter(filter(None, faults)).items():
        say(f"Left out {count:,} of {len(rows):,} rows: {fault}")
    if len(usable) < FEWEST_ROWS:
        what, column = ("a text and a label", "label") if need_labels else ("a text", "text")
        raise InputError(
            f"Training needs at least {FEWEST_ROWS} rows with {what}, and the data has "
            f"{len(usable)}; add rows, or name the {column} column."
        )
    return usable


def _fault(row: Row, need_label: bool) -> str | None:
    if row.problem or not row.text.strip():
        return row.problem or "no text"
    return "no label" if need_label and not row.label else None


def hold_out(rows: Sequence[Row], fraction: float, seed: int) -> HeldOut:
    """The rule that holds out this fraction of the distinct texts, and at least one."""
    rule = HeldOut(seed=seed, cut=0)
    positions = sorted({rule.position(row.text) for row in rows})
    if len(positions) < 2:
        raise InputError("Every row has the same text; name the text column.")
    count = min(max(1, round(fraction * len(positions))), len(positions) - 1)
    return HeldOut(seed=seed, cut=positions[count])


def split(rows: Sequence[Row], rule: HeldOut) -> tuple[list[Row], list[Row]]:
    """The training rows, and the held-out rows less their copies, which add no evidence."""
    training: list[Row] = []
    held_out: dict[tuple[float, str | None], Row] = {}
    for row in rows:
        if rule.holds(row.text):
            held_out.setdefault((rule.position(row.text), row.pair), row)
        else:
            training.append(row)
    return training, list(held_out.values())
