"""Two attacks on the same rows, set side by side row by row. Importing this is cheap."""

from collections import Counter
from collections.abc import Sequence
from math import exp, floor, lgamma, log, log2
from typing import Literal

from lexaudit.core.attack_records import Example
from lexaudit.core.record import Record
from lexaudit.gate.guessing import Pairs, beats_chance

_SIGNIFICANCE = 0.05
FEWEST_CLEAR = floor(log2(2 / _SIGNIFICANCE)) + 1
"""The fewest rows that make a clear change, if all go one way."""

State = Literal["holds", "flips", "wrong"] | None
"""What a run shows of a row. None if it shows nothing."""


class Change(Record):
    """How many of the same test rows gained a good property, and how many lost it."""

    gained: int
    lost: int

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided."""
        # Without SciPy, so that the base install compares reports.
        rows = self.gained + self.lost
        every = lgamma(rows + 1) - rows * log(2)
        tail = range(min(self.gained, self.lost) + 1)
        return min(1.0, 2 * sum(exp(every - lgamma(k + 1) - lgamma(rows - k + 1)) for k in tail))

    @property
    def clear(self) -> bool:
        return self.p_value < _SIGNIFICANCE

    @property
    def better(self) -> bool:
        return self.clear and self.gained > self.lost

    @property
    def worse(self) -> bool:
        return self.clear and self.gained < self.lost


class Paired(Record):
    """What became of each row. The first four counts are of rows that both models have right."""

    fixed: int
    still_flipping: int
    newly_flipping: int
    still_holding: int
    untested: int
    """Rows of which either run shows nothing."""
    answer_changed: int
    """Of those, the rows that the models decide differently, with no label to say who is right."""
    labelled: int
    """The rows that `correct` is of."""
    correct: Change
    robust: Change
    """Of rows classified correctly, attacked, and left with no flip that counts."""

    @property
    def compared(self) -> int:
        """The rows that `holding` is of."""
        return self.fixed + self.still_flipping + self.newly_flipping + self.still_holding

    @property
    def holding(self) -> Change:
        """As `robust`, without the rows that either model has wrong."""
        return Change(gained=self.fixed, lost=self.newly_flipping)


def pair_up(before: Sequence[Example], after: Sequence[Example]) -> Paired:
    """The paired counts of two runs, which must have the same rows in the same order."""
    moves = Counter(states(before, after))
    right = Counter(zip(map(_right, before), map(_right, after), strict=True))
    return Paired(
        fixed=moves["flips", "holds"],
        still_flipping=moves["flips", "flips"],
        newly_flipping=moves["holds", "flips"],
        still_holding=moves["holds", "holds"],
        untested=sum(rows for move, rows in moves.items() if None in move),
        answer_changed=sum(map(_answer_changed, before, after)),
        labelled=sum(rows for move, rows in right.items() if None not in move),
        correct=Change(gained=right[False, True], lost=right[True, False]),
        robust=Change(
            gained=moves["flips", "holds"] + moves["wrong", "holds"],
            lost=moves["holds", "flips"] + moves["holds", "wrong"],
        ),
    )


def states(before: Sequence[Example], after: Sequence[Example]) -> list[tuple[State, State]]:
    """Each row's state in the two runs."""
    if [(row.text, row.context) for row in before] != [(row.text, row.context) for row in after]:
        raise ValueError("the two runs are not of the same rows")
    old_discerns, new_discerns = _discerns(before, after), _discerns(after, before)
    return [
        (None, None)
        if _answer_changed(old, new)
        else (_state(old, old_discerns), _state(new, new_discerns))
        for old, new in zip(before, after, strict=True)
    ]


def _state(row: Example, discerning: bool) -> State:
    if _right(row) is False:
        return "wrong"
    if row.counts:
        return "flips"
    attempts = row.attempts.values() or [row]
    # A method that broke off might have found a flip.
    finished = all(one.cause in (None, "untried") for one in attempts)
    return "holds" if discerning and finished and any(one.telling for one in attempts) else None


def _right(row: Example) -> bool | None:
    """As the report's accuracy has it, where a refusal is no right answer."""
    if row.label and (row.prediction or row.cause == "unanswered"):
        return row.label == row.prediction
    return None


def _answer_changed(old: Example, new: Example) -> bool:
    answered = old.prediction and new.prediction
    decided = False in (_right(old), _right(new))
    return bool(answered and not decided and old.prediction != new.prediction)


def _discerns(run: Sequence[Example], other: Sequence[Example]) -> bool:
    """A model that ignores the text cannot be flipped, so its holding a row shows nothing.

    Where a row has no label, the other model's answer stands in.
    """
    pairs: Pairs = [
        (truth, row.prediction)
        for row, twin in zip(run, other, strict=True)
        if row.prediction and (truth := row.label or twin.prediction)
    ]
    return beats_chance([pairs], clearly=True)
