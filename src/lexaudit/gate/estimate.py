"""The share of rows with a real flip, with an interval that holds two kinds of doubt.

Nobody knows which flips are real, so we draw many *readings*: each is one way that a careful reader
might judge them all. The readings' spread is the doubt about the judge. Wilson's interval, taken
over all the readings together, adds the doubt about the rows.
"""

import zlib
from collections.abc import Iterable, Sequence
from math import erfc, prod, sqrt

import numpy as np
from numpy.typing import NDArray

from lexaudit.core.attack_records import Flip
from lexaudit.core.rates import Rate
from lexaudit.gate.correction import DRAWS, Correction, expit, logit

Counts = NDArray[np.int64]
"""A number of rows, in each reading."""
Readings = int
"""A set of readings, with a bit for each."""

EVERY_READING: Readings = (1 << DRAWS) - 1
TAIL = 0.025
_ROWS_AT_ONCE = 4096


class Estimator:
    """Draws the readings of some flips. One edit is read alike in every run that it flips."""

    def __init__(self, correction: Correction) -> None:
        self.correction = correction
        self._known: dict[tuple[str | None, float, str], Readings] = {}

    def corrected(self, flip: Flip) -> float:
        """The judge's chance, moved as far as the marks on other flips suggest."""
        assert flip.judgement
        chance, shift = flip.judgement.chance, self.correction.likeliest[flip.judgement.sort]
        if not shift or chance in (0, 1):
            return chance
        return min(max(round(float(expit(logit(chance) + shift)), 3), 0.001), 0.999)

    def real_in(self, flips: Iterable[Flip]) -> Readings:
        """The readings in which any of these flips is real."""
        readings = 0
        for flip in flips:
            if flip.chance == 1:
                return EVERY_READING
            if flip.chance and flip.judgement:
                readings |= self._draw(flip.adversarial, flip.judgement.chance, flip.judgement.sort)
        return readings

    def rate(self, rows: Sequence[Sequence[Flip]]) -> Rate:
        """Of rows that were tried, given as their flips."""
        expected = sum(map(chance_of_any, rows))
        return rate_of(tally(map(self.real_in, rows)), len(rows), expected)

    def _draw(self, edited: str | None, chance: float, sort: str) -> Readings:
        if (key := (edited, chance, sort)) not in self._known:
            seed = zlib.crc32(str(edited).encode(errors="replace"))
            luck = np.random.default_rng(seed).random(DRAWS)
            real = luck < expit(logit(chance) + self.correction.draws[sort])
            self._known[key] = int.from_bytes(np.packbits(real).tobytes())
        return self._known[key]


def chance_of_any(flips: Iterable[Flip]) -> float:
    """One edit counts once, however many methods found it."""
    chances = {one.adversarial: one.chance for one in sorted(flips, key=lambda f: f.chance or 0)}
    return 1 - prod(1 - (chance or 0.0) for chance in chances.values())


def tally(rows: Iterable[Readings]) -> Counts:
    """For each reading, the number of these rows that have it."""
    some = [row.to_bytes(DRAWS // 8) for row in rows if row]
    counts = np.zeros(DRAWS, dtype=np.int64)
    for start in range(0, len(some), _ROWS_AT_ONCE):
        packed = np.frombuffer(b"".join(some[start : start + _ROWS_AT_ONCE]), dtype=np.uint8)
        counts += np.unpackbits(packed).reshape(-1, DRAWS).sum(axis=0, dtype=np.int64)
    return counts


def rate_of(counts: Counts, total: int, expected: float) -> Rate:
    """With no doubt about the count, this is `Rate.of`."""
    if not total or counts.min() == counts.max() == expected:
        return Rate.of(round(expected), total)
    value = expected / total
    low, high = (_bound(counts / total, total, tail) for tail in (1 - TAIL, TAIL))
    return Rate(
        count=round(expected),
        total=total,
        value=round(value, 6),
        low=round(min(low, value), 6),
        high=round(max(high, value), 6),
    )


def _bound(shares: NDArray[np.float64], total: int, tail: float) -> float:
    """The rate under which a share as low as the one seen has that chance, over all readings."""
    seen, weights = (part.tolist() for part in np.unique(shares, return_counts=True))
    low, high = 0.0, 1.0
    for _ in range(24):
        rate = (low + high) / 2
        scale = sqrt(2 * rate * (1 - rate) / total)
        below = sum(w * erfc((rate - one) / scale) for one, w in zip(seen, weights, strict=True))
        low, high = (rate, high) if below / 2 / DRAWS > tail else (low, rate)
    return (low + high) / 2
