"""Which rows are run, and what those say of the rows that are not.

A plant changes the ids of few rows, and all of its cost lies in those. So they are drawn apart from
the others, and each row that is run stands for its share of its own kind.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lexaudit.comparison.record import Measure

RESAMPLES = 500
Floats = NDArray[np.float64]
Score = Callable[[Floats, Floats], float]
"""Of a table with a row of numbers for each row of data, and the rows' weights."""


@dataclass(frozen=True)
class Stratum:
    """The rows of one kind."""

    run: Sequence[int]
    """Their positions among the rows that were run."""
    available: int
    may_differ: bool = True
    """False where the two models are known to answer alike."""


@dataclass(frozen=True)
class Tables:
    """What a score is computed from, for each row that was run."""

    clean: Floats
    suspect: Floats
    right: Floats
    """Had the answer been as good as can be."""
    wrong: Floats


def allot(size: int, changed: int, unchanged: int, unchanged_may_differ: bool) -> tuple[int, int]:
    """How many rows of each kind a sample takes. Rows that cannot differ only set the level."""
    share = 0.5 if unchanged_may_differ else 0.75
    first = min(changed, max(int(size * share), size - unchanged))
    return first, min(unchanged, size - first)


def measure(score: Score, tables: Tables, strata: Sequence[Stratum] = ()) -> Measure | None:
    """A score on both models, with the 95% interval of its change. None if it is not defined.

    The interval is a Bayesian bootstrap within each stratum. A sample may miss a rare change
    altogether, so each end also supposes one unseen row that changed all the way in its direction.
    For a rate, that is the Clopper-Pearson interval.
    """
    strata = strata or [Stratum(range(len(tables.clean)), len(tables.clean))]
    weights = np.zeros(len(tables.clean))
    for stratum in strata:
        weights[stratum.run] = stratum.available / len(stratum.run)
    before, after = score(tables.clean, weights), score(tables.suspect, weights)
    if np.isnan(before) or np.isnan(after):
        return None
    low = _changes(score, tables, strata, tables.right, tables.wrong)
    high = _changes(score, tables, strata, tables.wrong, tables.right)
    return Measure(
        clean=before,
        suspect=after,
        change_low=min(after - before, float(np.percentile(low, 2.5))),
        change_high=max(after - before, float(np.percentile(high, 97.5))),
    )


def _changes(
    score: Score, tables: Tables, strata: Sequence[Stratum], was: Floats, became: Floats
) -> list[float]:
    """The score's change in each resample, where an unseen row went from `was` to `became`."""
    open_ended = [one.may_differ and len(one.run) < one.available for one in strata]
    if not any(open_ended) and np.array_equal(tables.clean, tables.suspect, equal_nan=True):
        return [0.0]
    random = np.random.default_rng(0)
    seen = len(tables.clean)
    clean, suspect = (
        np.vstack([table, table[[0] * len(strata)]]) for table in (tables.clean, tables.suspect)
    )
    changes = []
    for _ in range(RESAMPLES):
        weights = np.zeros(len(clean))
        for at, stratum in enumerate(strata):
            rows = np.array(stratum.run)
            if open_ended[at]:
                like = random.choice(rows)
                clean[seen + at], suspect[seen + at] = was[like], became[like]
                rows = np.append(rows, seen + at)
            weights[rows] = random.dirichlet(np.ones(len(rows))) * random.gamma(stratum.available)
        changes.append(score(suspect, weights) - score(clean, weights))
    return changes


def mean_percent(table: Floats, weights: Floats) -> float:
    """Of a table's first column."""
    return 100 * float(weights @ table[:, 0] / weights.sum())
