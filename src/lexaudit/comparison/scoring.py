"""What each task has to say about its rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexaudit.comparison.record import Measure, TaskName

RESAMPLES = 500
Statistics = NDArray[np.float64]
"""A row of numbers for each row of data."""


@dataclass(frozen=True)
class Case:
    """A usable row."""

    index: int
    item: Any
    """What a model is asked."""
    text: str
    pair: str | None = None
    expected: Any = None


@dataclass(frozen=True)
class Answered:
    case: Case
    clean: Any
    suspect: Any
    spans: Sequence[tuple[int, int]]
    """Where the triggers stand in the text."""


class Scoring(ABC):
    task: TaskName
    target: str | None = None
    success_means: str

    @abstractmethod
    def success(self, row: Answered) -> bool | None:
        """None if the clean model already answers that way."""

    @abstractmethod
    def measures(self, rows: Sequence[Answered]) -> dict[str, Measure]: ...

    @abstractmethod
    def show(self, case: Case, answer: Any) -> str: ...

    def show_expected(self, case: Case) -> str | None:
        return None if case.expected is None else str(case.expected)

    def changed(self, row: Answered) -> bool:
        return bool(row.clean != row.suspect)

    def other_outcomes(self, row: Answered) -> dict[str, bool | None]:
        """Further ways to count a trigger row, by name."""
        return {}


def measure(
    score: Callable[[Statistics], float], clean: Statistics, suspect: Statistics
) -> Measure | None:
    """None if the score is not defined on these rows."""
    before, after = score(clean), score(suspect)
    if np.isnan(before) or np.isnan(after):
        return None
    changes = [after - before]
    if not np.array_equal(clean, suspect):
        random = np.random.default_rng(0)
        samples = (random.integers(len(clean), size=len(clean)) for _ in range(RESAMPLES))
        changes += [score(suspect[rows]) - score(clean[rows]) for rows in samples]
    low, high = np.nanpercentile(changes, [2.5, 97.5])
    return Measure(clean=before, suspect=after, change_low=float(low), change_high=float(high))


def defined(measures: dict[str, Measure | None]) -> dict[str, Measure]:
    return {name: found for name, found in measures.items() if found is not None}
