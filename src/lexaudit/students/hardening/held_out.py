"""Which rows are trained on, and which are held out to test the result."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexaudit.core.errors import InputError
from lexaudit.data.rows import Row
from lexaudit.models.adapters.student.card import HeldOut
from lexaudit.students.options import HardenOptions
from lexaudit.students.split import hold_out, split

_USUAL_SHARE, _MOST_HELD_OUT = 0.1, 2000
_FEWEST_UNSEEN = 100


@dataclass(frozen=True)
class Split:
    training: list[Row]
    test: list[Row]
    """Both are in a seeded random order, so the first rows are a fair sample."""
    rule: HeldOut
    """It holds no text that was trained on."""
    maybe_seen: frozenset[int]
    """The test rows that the original's own training may have used."""


def split_rows(
    rows: Sequence[Row], given: Sequence[Row] | None, own: HeldOut | None, options: HardenOptions
) -> Split:
    """`given` is --test-data, and `own` the rule by which a student's training held rows out."""
    wanted = max(2 * options.most_test_rows, min(_MOST_HELD_OUT, _USUAL_SHARE * len(rows)))
    if given is None:
        rule = _rule(rows, own, min(options.held_out, wanted / len(rows)), options.seed)
        training, held = split(sorted(rows, key=lambda row: rule.position(row.text)), rule)
        unseen = [row for row in held if own and own.holds(row.text)]
    else:
        rule = HeldOut(seed=own.seed if own else options.seed, cut=0)
        training = sorted(rows, key=lambda row: rule.position(row.text))
        held = _beside(rows, given, rule)
        unseen = held
    if len(held) < 2 or not training:
        raise InputError(
            "Too few distinct texts are left to train on some and test on others; give more rows."
        )
    seen = {row.index for row in held} - {row.index for row in unseen}
    return Split(training, held, rule, frozenset(seen))


def _rule(rows: Sequence[Row], own: HeldOut | None, fraction: float, seed: int) -> HeldOut:
    """A student's own held-out rows if they are enough; else a rule that takes those in first."""
    if own is None:
        return hold_out(rows, fraction, seed)
    unseen = sum(own.holds(row.text) for row in rows)
    if unseen == len(rows):
        raise InputError("Every row is one that the student held out; give its training data.")
    enough = unseen >= min(_FEWEST_UNSEEN, fraction * len(rows))
    return own if enough else hold_out(rows, fraction, own.seed)


def _beside(rows: Sequence[Row], given: Sequence[Row], order: HeldOut) -> list[Row]:
    """A text that is in both files is trained on, and so tests nothing."""
    trained = {order.position(row.text) for row in rows}
    apart = sorted(given, key=lambda row: order.position(row.text))
    _, held = split(
        [row for row in apart if order.position(row.text) not in trained],
        order.model_copy(update={"cut": 1.0}),
    )
    if len(held) < 2:
        raise InputError("--test-data holds no texts that --data lacks; give other rows.")
    return held
