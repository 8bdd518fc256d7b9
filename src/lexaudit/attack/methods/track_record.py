"""How well each kind of edit has worked on a run's earlier rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import Any

_BENEFIT_OF_DOUBT = 0.5


class TrackRecord:
    """A gain is the share of a row's margin that one query took away."""

    def __init__(self) -> None:
        self._tries: Counter[str] = Counter()
        self._gains: defaultdict[str, float] = defaultdict(float)

    @staticmethod
    def lessons(gains: Iterable[tuple[str, float]]) -> list[list[str | float]]:
        """Give only each kind's first try on a row, since later ones favour what was tried most."""
        return [[name, round(min(max(gain, 0.0), 1.0), 3)] for name, gain in gains]

    def learn(self, lessons: Sequence[list[Any]]) -> None:
        for name, gain in (lesson for row in lessons for lesson in row):
            self._tries[name] += 1
            self._gains[name] += gain

    def promise(self, name: str, luck: float, trust: float = 1) -> float:
        """Its mean gain so far, and a random bonus that shrinks as it is tried."""
        tries = self._tries[name] + 1
        bonus = trust * _BENEFIT_OF_DOUBT * (1 + luck) / 2 / sqrt(tries)
        return self._gains.get(name, 0.0) / tries + bonus
