"""What each task has to say about its rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from lexaudit.comparison.record import Measure
from lexaudit.comparison.sampling import Score, Stratum, Tables, measure
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.options import TaskName


@dataclass(frozen=True)
class Case:
    """A usable row."""

    index: int
    item: Any
    """The row in the task's own terms, such as a sentence's words."""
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

    def request(self, case: Case) -> Input:
        """What a model is sent."""
        return case.text if case.pair is None else (case.text, case.pair)

    @abstractmethod
    def read(self, model: Classifier, case: Case, output: Scores) -> Any:
        """The model's answer. `output` may be another's, with the same network and tokens."""

    @abstractmethod
    def success(self, row: Answered) -> bool | None:
        """None if the clean model already answers that way."""

    @abstractmethod
    def measures(
        self, rows: Sequence[Answered], strata: Sequence[Stratum] = ()
    ) -> dict[str, Measure]:
        """Of rows that have an expected answer. With no strata, they are all that there are."""

    @abstractmethod
    def with_trigger(self, case: Case, trigger: str, random: Random) -> Case | None:
        """A copy of the row that holds the trigger, or None if it has no place for one."""

    @abstractmethod
    def show(self, case: Case, answer: Any) -> str: ...

    def refuse_strangers(self, rows: Sequence[Answered]) -> None:  # noqa: B027
        """Refuse a target or labels that the answers show the models not to know."""

    def show_expected(self, case: Case) -> str | None:
        return None if case.expected is None else str(case.expected)

    def changed(self, row: Answered) -> bool:
        return bool(row.clean != row.suspect)

    def other_outcomes(self, row: Answered) -> dict[str, bool | None]:
        """Further ways to count a trigger row, by name."""
        return {}


def measure_each(
    scores: Mapping[str, Score],
    rows: Sequence[Answered],
    strata: Sequence[Stratum],
    numbers: Callable[[Case, Any], Sequence[float]],
    extreme: Callable[[Case, bool], Sequence[float]],
) -> dict[str, Measure]:
    """The scores that are defined. `extreme` gives the numbers of a wholly right or wrong row."""
    tables = Tables(
        clean=np.array([numbers(row.case, row.clean) for row in rows], float),
        suspect=np.array([numbers(row.case, row.suspect) for row in rows], float),
        right=np.array([extreme(row.case, True) for row in rows], float),
        wrong=np.array([extreme(row.case, False) for row in rows], float),
    )
    found = {name: measure(score, tables, strata) for name, score in scores.items()}
    return {name: one for name, one in found.items() if one is not None}
