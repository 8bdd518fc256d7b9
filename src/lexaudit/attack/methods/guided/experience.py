"""What the search carries from finished rows to later ones."""

from collections import defaultdict
from typing import Any

# How many rows' worth of evidence the starting assumptions count for.
_SCALE_PRIOR = 3.0
_EFFECT_PRIOR = 1.0
_SPREAD_PRIOR = 3.0


class Experience:
    """Running totals of how this model's answers differed from the forecasts."""

    def __init__(self) -> None:
        self._expected = self._found = _SCALE_PRIOR
        self._long_shots = self._long_shot_flips = 1
        self._surprises: defaultdict[tuple[str, ...], list[float]] = defaultdict(lambda: [0.0, 0.0])
        self._spreads: defaultdict[str, list[float]] = defaultdict(lambda: [_SPREAD_PRIOR] * 2)

    @property
    def scale(self) -> float:
        """How strongly this model reacts to edits, against what word scores alone foretell."""
        return max(self._found / self._expected, 0.1)

    @property
    def long_shot_yield(self) -> float:
        """Starts at 1, so the search gives up on a row only once this model has shown it may."""
        return self._long_shot_flips / self._long_shots

    def correction(self, direction: str, word: str, replacement: str) -> float:
        """How much more than foretold this edit, or others that share a word with it, gained."""
        return (
            0.5 * self._mean(direction, word, replacement)
            + 0.25 * self._mean(direction, word, "")
            + 0.25 * self._mean(direction, "", replacement)
        )

    def spread_factor(self, kind: str) -> float:
        """How much a kind of rewording moves this model, against what was assumed."""
        squares, weight = self._spreads.get(kind, (1.0, 1.0))
        return float((squares / weight) ** 0.5)

    def absorb(self, lesson: list[Any]) -> None:
        match lesson:
            case ["scale", expected, found]:
                self._expected += expected
                self._found += found
            case ["long shots", tries, flips]:
                self._long_shots += tries
                self._long_shot_flips += flips
            case ["spread", kind, square, weight]:
                self._spreads[kind][0] += square
                self._spreads[kind][1] += weight
            case ["gain", direction, word, replacement, surprise, weight]:
                for words in ((word, replacement), (word, ""), ("", replacement)):
                    sums = self._surprises[(direction, *words)]
                    sums[0] += surprise
                    sums[1] += weight

    def _mean(self, *key: str) -> float:
        surprise, weight = self._surprises.get(key, (0.0, 0.0))
        return surprise / (weight + _EFFECT_PRIOR)
