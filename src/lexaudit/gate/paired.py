"""Two attacks on the same rows, set side by side row by row.

Both runs are read under the same readings, so the judge's error mostly cancels.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from math import exp, floor, lgamma, log, log2
from typing import Any

import numpy as np

from lexaudit.core.attack_records import Example
from lexaudit.core.marks import Marks
from lexaudit.core.record import Record
from lexaudit.core.report import Report
from lexaudit.gate.correction import DRAWS
from lexaudit.gate.estimate import EVERY_READING, Estimator, Readings, tally
from lexaudit.gate.guessing import Pairs, beats_chance
from lexaudit.gate.review import settled, with_each_flip
from lexaudit.gate.sample import estimator_for
from lexaudit.gate.trials import RowEvidence, attempts_of, cause_trial

SIGNIFICANCE = 0.05
_UNLUCKY_SHARE = 0.2
FEWEST_CLEAR = floor(log2(2 / SIGNIFICANCE)) + 1
"""The fewest rows that make a clear change, if all go one way."""


class Change(Record):
    """How many of the same test rows gained a good property, and how many lost it."""

    gained: int
    lost: int
    estimated_p: float | None = None
    """Where the counts are estimates: the p-value that allows for the doubt about them."""
    unlucky_p: float | None = None
    """And the one-sided p-value of a loss that a fifth of the readings reach."""

    @classmethod
    def between(cls, moves: Iterable[tuple[Readings, Readings]]) -> "Change":
        """From the readings in which each row has the property, before and after."""
        moves = list(moves)
        gained = tally(after & ~before for before, after in moves)
        lost = tally(before & ~after for before, after in moves)
        readings = Counter(zip(gained.tolist(), lost.tolist(), strict=True))
        p_value = unlucky = None
        if len(readings) > 1:
            way = 1 if gained.sum() < lost.sum() else -1
            tails = (times * _tail(*counts[::way]) for counts, times in readings.items())
            p_value = round(min(1.0, 2 * sum(tails) / DRAWS), 6)
            each = np.repeat([_tail(*counts) for counts in readings], [*readings.values()])
            unlucky = round(float(np.quantile(each, _UNLUCKY_SHARE)), 6)
        counts = {"gained": round(gained.mean()), "lost": round(lost.mean())}
        return cls(**counts, estimated_p=p_value, unlucky_p=unlucky)

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided."""
        if self.estimated_p is not None:
            return self.estimated_p
        return min(1.0, 2 * _tail(*sorted((self.gained, self.lost))))

    @property
    def clear(self) -> bool:
        return self.p_value < SIGNIFICANCE

    @property
    def better(self) -> bool:
        return self.clear and self.gained > self.lost

    @property
    def worse(self) -> bool:
        return self.clear and self.gained < self.lost

    def may_be_worse(self, tests: int = 1) -> bool:
        """Whether a loss is clear in many readings. Doubt about the judge must not help a pass."""
        p_value = _tail(self.gained, self.lost) if self.unlucky_p is None else self.unlucky_p
        return p_value < SIGNIFICANCE / max(tests, 2)


def _tail(heads: int, tails: int) -> float:
    """The chance of so few heads from a fair coin. The base install has no SciPy."""
    tosses = heads + tails
    every = lgamma(tosses + 1) - tosses * log(2)
    return sum(exp(every - lgamma(k + 1) - lgamma(tosses - k + 1)) for k in range(heads + 1))


def clearly_worse(changes: dict[str, Change]) -> dict[str, Change]:
    """Those of several tests that got worse, allowing for how many could have (Bonferroni)."""
    able = sum(one.gained + one.lost >= FEWEST_CLEAR for one in changes.values())
    return {
        name: one
        for name, one in changes.items()
        if one.worse and one.p_value * able < SIGNIFICANCE
    }


def possibly_worse(changes: dict[str, Change]) -> dict[str, Change]:
    able = sum(one.gained + one.lost >= FEWEST_CLEAR for one in changes.values())
    return {name: one for name, one in changes.items() if one.may_be_worse(able)}


class Paired(Record):
    """What became of each row. The first four are estimates, of rows that both have right."""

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
    """Of rows classified correctly, attacked, and left with no real flip."""
    holding_p: float | None = None

    @property
    def compared(self) -> int:
        """The rows that `holding` is of."""
        return self.fixed + self.still_flipping + self.newly_flipping + self.still_holding

    @property
    def holding(self) -> Change:
        """As `robust`, without the rows that either model has wrong."""
        return Change(gained=self.fixed, lost=self.newly_flipping, estimated_p=self.holding_p)


@dataclass(frozen=True)
class RowPair:
    """One row in two runs. `holds` are the readings with no real flip, or None if untested."""

    old: Example
    new: Example
    holds: tuple[Readings | None, Readings | None]
    right: tuple[bool | None, bool | None]
    answer_changed: bool


class Pairing:
    """Two runs, which must have the same rows in the same order."""

    def __init__(
        self, before: Sequence[Example], after: Sequence[Example], estimator: Estimator
    ) -> None:
        if [(row.text, row.context) for row in before] != [
            (one.text, one.context) for one in after
        ]:
            raise ValueError("the two runs are not of the same rows")
        self._estimator = estimator
        discerns = _discerns(before, after), _discerns(after, before)
        self.rows = [self._pair(old, new, discerns) for old, new in zip(before, after, strict=True)]

    @classmethod
    def of(
        cls, old: Report, new: Report, order: Callable[[Example], Any] = lambda row: row.index
    ) -> "Pairing":
        """Marks on either report hold for both, unless they disagree on a flip."""
        assert new.attack
        rows = [*old.examples, *new.examples]
        estimator = estimator_for(new.attack, rows, old.marks.with_later(new.marks))

        def settled_rows(report: Report, other: Report) -> Sequence[Example]:
            assert report.attack
            marks = other.marks.with_later(report.marks)
            if marks == Marks():
                return report.examples
            settle = partial(settled, marks=marks, estimator=estimator)
            return [with_each_flip(report.attack, row, settle) for row in report.examples]

        before, after = (
            sorted(settled_rows(*both), key=order) for both in ((old, new), (new, old))
        )
        return cls(before, after, estimator)

    def summary(self) -> Paired:
        tested = [(old, new) for old, new in (one.holds for one in self.rows) if _both(old, new)]
        holding = self.holding(self.rows)
        flipping = round(
            tally(EVERY_READING & ~(old or 0) & ~(new or 0) for old, new in tested).mean()
        )
        flipping = min(flipping, len(tested) - holding.gained - holding.lost)
        standing = [
            [
                0 if right is False else holds
                for holds, right in zip(one.holds, one.right, strict=True)
            ]
            for one in self.rows
        ]
        return Paired(
            fixed=holding.gained,
            still_flipping=flipping,
            newly_flipping=holding.lost,
            still_holding=len(tested) - holding.gained - holding.lost - flipping,
            untested=sum(None in one for one in standing),
            answer_changed=sum(one.answer_changed for one in self.rows),
            labelled=sum(None not in one.right for one in self.rows),
            correct=self.correct(self.rows),
            robust=_change((old, new) for old, new in standing),
            holding_p=holding.estimated_p,
        )

    @staticmethod
    def holding(rows: Iterable[RowPair], unread_flips: bool = False) -> Change:
        """With `unread_flips`, a row of the new run with an unread reply is taken to flip."""
        return _change(
            (one.holds[0], 0)
            if unread_flips and RowEvidence.of(attempts_of(one.new)).unread
            else one.holds
            for one in rows
        )

    @staticmethod
    def correct(rows: Iterable[RowPair]) -> Change:
        moves = Counter(one.right for one in rows)
        return Change(gained=moves[False, True], lost=moves[True, False])

    def by_class(self) -> dict[str, list[RowPair]]:
        """By the label, or else the old answer. A row with several flags is under each."""
        groups: dict[str, list[RowPair]] = {}
        for one in self.rows:
            names = [one.old.label or one.old.prediction, *(one.old.flags or ())]
            if one.old.baseline:
                # A tagger's row is under each type of entity that it had right.
                names = [k.partition(":")[2] for k in one.old.at_risk if k.startswith("missed:")]
            for name in filter(None, dict.fromkeys(names)):
                groups.setdefault(name, []).append(one)
        return groups

    def holding_against(self, cause: str) -> Change:
        """On the rows that both models have right, and where both runs tried that cause."""
        trials = ((cause_trial(one.old, cause), cause_trial(one.new, cause)) for one in self.rows)
        return Change.between(
            (self._holds(old), self._holds(new)) for old, new in trials if old and new
        )

    def _pair(self, old: Example, new: Example, discerns: tuple[bool, bool]) -> RowPair:
        changed = _answer_changed(old, new)
        first, second = (
            None if changed else self._shown(row, discerning)
            for row, discerning in zip((old, new), discerns, strict=True)
        )
        return RowPair(old, new, (first, second), (_right(old), _right(new)), changed)

    def _shown(self, row: Example, discerning: bool) -> Readings | None:
        attempts = attempts_of(row)
        trial = RowEvidence.of(attempts)
        # A method that broke off might have found a flip.
        finished = not trial.unread and all(one.cause in (None, "untried") for one in attempts)
        shows = row.counts or (discerning and finished and trial.informative)
        return self._holds(trial) if shows and (row.baseline or _right(row) is not False) else None

    def _holds(self, trial: RowEvidence) -> Readings:
        return EVERY_READING & ~self._estimator.real_in(trial.flips)


def _both(old: Readings | None, new: Readings | None) -> bool:
    return old is not None and new is not None


def _change(moves: Iterable[tuple[Readings | None, Readings | None]]) -> Change:
    return Change.between((old, new) for old, new in moves if old is not None and new is not None)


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
