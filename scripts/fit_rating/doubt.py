"""How far the rating's log-odds are off on a kind of text that it was not fitted to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import log_expit, logit, logsumexp

Marked = tuple[str, float, bool]
"""A flip's sort, its chance, and one reader's verdict."""

_SHIFTS = np.linspace(-5, 5, 101)
_SPREADS = np.arange(0.1, 2, 0.05).round(2).tolist()


def likeliest_spreads(runs: Iterable[Sequence[Marked]]) -> tuple[float, float]:
    """Of the shift that a run's flips share, and of the further one for each sort."""
    tables = [_by_sort_and_shift(run) for run in runs]

    of_run = np.vstack([_normal(np.zeros(1), spread) for spread in _SPREADS])
    log_likelihoods = {}
    for sort_spread in _SPREADS:
        of_sort = _normal(_SHIFTS, sort_spread)
        given_run = (logsumexp(table[:, None] + of_sort, axis=2).sum(axis=0) for table in tables)
        totals = sum(logsumexp(one + of_run, axis=1) for one in given_run)
        log_likelihoods |= {(one, sort_spread): totals[at] for at, one in enumerate(_SPREADS)}
    return max(log_likelihoods, key=log_likelihoods.get)


def _by_sort_and_shift(run: Sequence[Marked]) -> np.ndarray:
    """The log-likelihood of each sort's verdicts, if their log-odds are off by each shift."""
    totals = defaultdict(float)
    for sort, chance, real in run:
        totals[sort] += log_expit((logit(chance) + _SHIFTS) * (1 if real else -1))
    return np.array([*totals.values()])


def _normal(means: np.ndarray, spread: float) -> np.ndarray:
    """For each mean, the log-probability of each shift."""
    logs = -(((_SHIFTS - means[:, None]) / spread) ** 2) / 2
    return logs - logsumexp(logs, axis=1, keepdims=True)
