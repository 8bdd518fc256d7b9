"""Which edits to make together: the likeliest to flip a row while it still reads naturally."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lexaudit.attack.methods.guided.belief import Belief
from lexaudit.attack.methods.guided.editable import Place
from lexaudit.core.edits import Edit
from lexaudit.models.decision import Floats

_STARTS = 8

Chosen = tuple[int, ...]


@dataclass(frozen=True)
class Candidate:
    place: Place
    replacement: str
    edits: tuple[Edit, ...]
    naturalness: float
    gain: float
    spread: float

    @property
    def is_typo(self) -> bool:
        return self.edits[-1].kind == "typo"


@dataclass(frozen=True)
class Limits:
    most_edits: int
    least_naturalness: float
    """Of each sentence."""


def worst_naturalness(edited: Sequence[Candidate]) -> float:
    """A sentence's naturalness is the product of its edits'."""
    by_sentence: defaultdict[int, float] = defaultdict(lambda: 1.0)
    for one in edited:
        by_sentence[one.place.sentence[0]] *= one.naturalness
    return round(min(by_sentence.values()), 2)


def edits_of(edited: Iterable[Candidate]) -> tuple[Edit, ...]:
    return tuple(sorted(edit for one in edited for edit in one.edits))


class EditSets:
    def __init__(self, candidates: Sequence[Candidate], belief: Belief, limits: Limits) -> None:
        self._belief, self._most_edits = belief, limits.most_edits
        self._most_cost = -np.log(limits.least_naturalness)
        self._phrases = np.array([one.place.phrase.start for one in candidates])
        self._sentences = np.array([one.place.sentence[0] for one in candidates])

    def best(self, costs: Floats, weight: float, tried: Container[Chosen]) -> Chosen | None:
        """The untried set with the highest log chance of a flip, less its weighted costs.

        A cost is minus the log of an edit's naturalness, or infinite to bar the edit. Sets grow
        greedily from the best single edits.
        """
        singles = self._values_with_one_more([], costs, weight)
        found: dict[Chosen, float] = {}
        for rank, first in enumerate(np.argsort(-singles, kind="stable").tolist()):
            if found and rank >= _STARTS:
                break
            grown = self._grow(first, singles[first], costs, weight)
            found |= {chosen: value for chosen, value in grown if chosen not in tried}
        return max(found, key=found.__getitem__, default=None)

    def _grow(
        self, following: int, value: float, costs: Floats, weight: float
    ) -> Iterator[tuple[Chosen, float]]:
        chosen: list[int] = []
        while np.isfinite(value) and len(chosen) < self._most_edits:
            chosen.append(following)
            yield tuple(sorted(chosen)), value
            values = self._values_with_one_more(chosen, costs, weight)
            following = int(values.argmax())
            value = values[following]

    def _values_with_one_more(self, chosen: list[int], costs: Floats, weight: float) -> Floats:
        values = self._belief.log_chances_with_one_more(chosen)
        values -= weight * (costs + costs[chosen].sum())
        taken = (self._phrases[:, None] == self._phrases[chosen]).any(axis=1)
        in_sentence = costs + (self._sentences[:, None] == self._sentences[chosen]) @ costs[chosen]
        values[taken | (in_sentence > self._most_cost)] = -np.inf
        return values
