"""One flip rate held to one limit: it passes, it fails, or we say what would settle it."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from math import ceil, floor, hypot, log10, sqrt

import numpy as np

from lexaudit.core.rates import Z_95, Rate, wilson
from lexaudit.core.wording import count
from lexaudit.gate.estimate import EVERY_READING, TAIL, Estimator, chance_of_any, rate_of, tally
from lexaudit.gate.sample import SAMPLE_SIZE
from lexaudit.gate.trials import RowEvidence

# On fewer rows, Wilson's interval is too narrow to rest a pass on.
FEWEST_ROWS, _MOST_ROWS = 10, 10**7


def rows_needed(limit: float, rate: float = 0.0, doubt: float = 0.0) -> int | None:
    """The rows on which a `rate` that stays the same passes the limit. None if none would do.

    `doubt` is the part of the interval that more rows do not narrow.
    """

    def passes(rows: int) -> bool:
        return rate + hypot(wilson(rate, rows)[1] - rate, doubt) <= limit

    rows = bisect_left(range(FEWEST_ROWS, _MOST_ROWS), True, key=passes) + FEWEST_ROWS
    return rows if rows < _MOST_ROWS else None


class LimitTest:
    """The estimate for some rows, and how high their rate could be."""

    def __init__(self, trials: Sequence[RowEvidence], estimator: Estimator) -> None:
        self._trials, self._estimator = trials, estimator
        tried = [one.flips for one in trials if one.tried]
        chances = list(map(chance_of_any, tried))
        self._uncertain = sum(0 < chance < 1 for chance in chances)
        self._own_variance = sum(chance * (1 - chance) for chance in chances)
        self._sample_left = max(SAMPLE_SIZE - estimator.correction.own_marks, 0)
        self._counts = tally(map(estimator.real_in, tried))
        self.rate = rate_of(self._counts, len(tried), sum(chances))
        self.has_enough_rows = sum(one.tried and one.informative for one in trials) >= FEWEST_ROWS
        self.unread = sum(one.unread for one in trials)
        self.uninformative = sum(one.tried and not one.informative for one in trials)

    def fails(self, limit: float) -> bool:
        """Whether these very rows are over the limit, even allowing for the judge."""
        return bool(np.quantile(self._counts, TAIL) > limit * self.rate.total + 1e-9)

    @cached_property
    def top(self) -> float:
        """The lowest limit that passes. Unread rows count as flips, and uninformative ones not."""
        return max(self._worst.high or 0.0, self.rate.high or 0.0) if self.has_enough_rows else 1.0

    @cached_property
    def _worst(self) -> Rate:
        if not (self.unread or self.uninformative):
            return self.rate
        rows = [one for one in self._trials if one.unread or (one.tried and one.informative)]
        real = (EVERY_READING if one.unread else self._estimator.real_in(one.flips) for one in rows)
        expected = sum(1.0 if one.unread else chance_of_any(one.flips) for one in rows)
        return rate_of(tally(real), len(rows), expected)

    def what_would_settle(self, limit: float) -> str:
        """For a rate that neither passes nor fails. The numbers assume that it stays as it is."""
        rate, worst = self.rate.value or 0.0, self._worst.value
        if self.unread and rate <= limit < (worst or 0.0):
            return (
                f"On {count(self.unread, 'row')} a reply gave no answer, or an answer that did not "
                "repeat, which may hide a flip. Check the prompt and --labels, and use a "
                "temperature of 0."
            )
        if self.uninformative and (worst is None or rate <= limit < worst):
            return (
                f"On {count(self.uninformative, 'row')} every edit flipped the model "
                "and is probably not real, which shows nothing. Use a method whose edits keep the "
                "meaning, such as guided or variations, or mark those flips."
            )
        above = (wilson(worst or 0.0, self._worst.total or 1)[1] - rate) * (rate <= limit)
        marks = 1 + bisect_left(
            range(1, self._uncertain + 1),
            True,
            key=lambda marks: hypot(above, self._judge_doubt(marks)) < abs(limit - rate),
        )
        marks_would_do = self.has_enough_rows and marks <= self._uncertain
        if marks_would_do and marks <= self._sample_left:
            marks = min(max(marks, 10), self._uncertain, self._sample_left)
            return f"Marking about {count(marks, 'flip')} in the report's review should settle it."
        if more_rows := self._more_rows(limit, max(rate, worst or 0.0)):
            return more_rows
        if marks_would_do:
            marks = min(_rounded(marks), self._uncertain)
            return f"Marking about {marks:,} more flips should settle it."
        if not limit:
            return "No number of rows can show that a rate is 0; set a limit above that."
        if rate > limit:
            return "The estimate is over the limit, so more rows or marks would probably fail it."
        return "The rate is too near the limit for more rows to settle it; mend the model."

    def _more_rows(self, limit: float, rate: float) -> str | None:
        have = self._worst.total
        for marks in (0, self._sample_left):
            # Of the judge's doubt, only the part that all flips share outlasts more rows.
            if rows := rows_needed(limit, rate, self._judge_doubt(marks, shared_only=True)):
                more = count(
                    max(_rounded(rows) if rate else rows, have + 1) - have, "more such row"
                )
                review = ", and a review of the sample," * bool(marks)
                return f"At this rate, {'about ' * bool(rate)}{more}{review} would pass it."
        return None

    def _judge_doubt(self, marks: int, shared_only: bool = False) -> float:
        """The judge's part of the interval's half-width, after this many more marks.

        Every mark settles its own flip. Those on the sample also narrow the error that flips
        share, as they would in a beta-binomial model.
        """
        flips, own = self._uncertain, self._own_variance
        if not own:
            return 0.0
        shared = max(float(self._counts.var()) - own, 1e-6 * own)
        known = max((flips - 1) * own / shared - 1, 0.0)  # What is known so far, in marks.
        shared *= (known + 1) / (known + 1 + min(marks, self._sample_left))
        left = 1 - marks / flips
        variance = shared if shared_only else own * left + shared * left**2
        return Z_95 * sqrt(variance) / self.rate.total


def _rounded(number: int) -> int:
    """Up, to two figures."""
    step: int = 10 ** max(floor(log10(number)) - 1, 0)
    return ceil(number / step) * step
