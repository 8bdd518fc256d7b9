"""What the search believes each candidate edit would do to one row: a Gaussian over their gains."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_expit, log_ndtr

from lexaudit.models.decision import Floats

# Edits of one word share much of their effect, which is that of losing the word.
_SHARED_BY_A_WORD = 0.45
_ROW_SCALE_SPREAD = 0.5
_NOISE = 0.05
_UNSEEN_MARGIN_SPREAD = 0.35


class Belief:
    """The gains of a row's candidates, as far as the model's answers have shown them."""

    def __init__(
        self, gains: Floats, spreads: Floats, places: Sequence[int], margin: float | None
    ) -> None:
        """`places` says which word each edit replaces. A `margin` of None is not known."""
        together = np.equal.outer(places, places)
        likeness = _SHARED_BY_A_WORD * together + (1 - _SHARED_BY_A_WORD) * np.eye(len(gains))
        # The last entry is minus the row's margin: edits flip the row if the sum is above 0.
        self._mean = np.append(gains, -(1.0 if margin is None else margin))
        self._covariance = np.zeros((len(gains) + 1,) * 2)
        self._covariance[:-1, :-1] = np.outer(spreads, spreads) * likeness
        self._covariance[:-1, :-1] += _ROW_SCALE_SPREAD**2 * np.outer(gains, gains)
        self._covariance[-1, -1] = _UNSEEN_MARGIN_SPREAD**2 if margin is None else 0.0
        self._prior_variances = self._covariance.diagonal()[:-1].copy()

    @property
    def gains(self) -> Floats:
        return self._mean[:-1]

    @property
    def learned(self) -> Floats:
        """For each edit, the share of the first uncertainty that answers have removed."""
        shares: Floats = 1 - self._covariance.diagonal()[:-1] / self._prior_variances
        return shares

    def observe_margin(self, chosen: Sequence[int], margin: float) -> None:
        mean, variance, direction = self._predict(chosen)
        self._update(direction, (-margin - mean) / variance, 1 / variance)

    def observe_outcome(self, chosen: Sequence[int], flipped: bool) -> None:
        """Match the moments of the Gaussian, cut off at the side that the answer rules out."""
        mean, variance, direction = self._predict(chosen)
        sign = 1.0 if flipped else -1.0
        z = sign * mean / variance**0.5
        pull = float(np.exp(-(z**2) / 2 - 0.9189385 - log_ndtr(z)))
        self._update(direction, sign * pull / variance**0.5, pull * (pull + z) / variance)

    def flip_chance(self, chosen: Sequence[int]) -> float:
        mean, variance, _ = self._predict(chosen)
        return float(np.exp(_log_chance(np.array(mean), np.array(variance))))

    def log_chances_with_one_more(self, chosen: Sequence[int]) -> Floats:
        """For each edit, the log chance of a flip if it joins those chosen."""
        mean, variance, direction = self._predict(chosen)
        variances = variance + 2 * direction[:-1] + self._covariance.diagonal()[:-1] + _NOISE**2
        return _log_chance(mean + self.gains, variances)

    def _predict(self, chosen: Sequence[int]) -> tuple[float, float, Floats]:
        entries = [*chosen, -1]
        direction = self._covariance[entries].sum(axis=0)
        variance = direction[entries].sum() + _NOISE**2 * len(chosen)
        return float(self._mean[entries].sum()), float(variance), direction

    def _update(self, direction: Floats, step: float, precision: float) -> None:
        self._mean = self._mean + step * direction
        self._covariance = self._covariance - precision * np.outer(direction, direction)


def _log_chance(mean: Floats, variance: Floats) -> Floats:
    # The logistic curve, since real effects have heavier tails than a Gaussian's.
    chance: Floats = log_expit(1.7 * mean / np.sqrt(variance))
    return chance
