"""Which edits to make together: the likeliest to flip a row while it still reads naturally."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lexaudit.attack.methods.guided.belief import Belief
from lexaudit.core.edits import FRAME_KINDS, Edit
from lexaudit.models.decision import Floats

_STARTS = 8

EditSet = tuple[int, ...]
"""Places in the list of a row's candidates."""


@dataclass(frozen=True)
class Candidate:
    """One change that the search may make, and what it expects of it."""

    original: str
    """With `replacement`, the name under which later rows remember it."""
    replacement: str
    edits: tuple[Edit, ...]
    span: tuple[int, int]
    """What no other change may touch."""
    chance: float
    """That a reader accepts it."""
    gain: float
    """How far it should move the row towards a flip, where 1 flips the typical row."""
    spread: float
    """The standard deviation of that gain."""

    @property
    def kind(self) -> str:
        return self.edits[-1].kind


def edits_of(edited: Iterable[Candidate]) -> tuple[Edit, ...]:
    edits = sorted((edit for one in edited for edit in one.edits), key=_opener_first)
    if len(edits) > 1 and edits[0].kind == "opener" and edits[1].start == 0:
        # Both replace the first word: the opener keeps only its own words, and the case.
        opener, other = edits[:2]
        own, word = opener.replacement[: -opener.end], opener.replacement[-opener.end :]
        text = other.replacement
        keeps_its_case = (word[0].isupper() and word[:2] not in ("I", "I'")) or re.match(
            r"I\b", text
        )
        lowered = text if keeps_its_case else text[:1].lower() + text[1:]
        edits[:2] = replace(opener, end=0, replacement=own), replace(other, replacement=lowered)
    return tuple(edits)


def _opener_first(edit: Edit) -> tuple[bool, Edit]:
    return edit.kind != "opener", edit


class EditSets:
    """The sets of one row's candidates that may be made together."""

    def __init__(self, candidates: Sequence[Candidate], belief: Belief, most_edits: int) -> None:
        self._belief, self._most_edits = belief, most_edits
        starts, ends = np.array([one.span for one in candidates]).T
        frames = np.array([one.kind in FRAME_KINDS for one in candidates])
        overlap = (starts[:, None] < ends) & (starts < ends[:, None])
        overlap |= (starts[:, None] == starts) & (ends[:, None] == ends)
        # One frame is a turn of phrase, and two are a mannerism.
        self._clashes = np.where(frames[:, None] | frames, frames[:, None] & frames, overlap)
        # Beside other edits, a changed stop or capital only rides along.
        alone = np.array([one.kind in ("stop", "case") for one in candidates])
        self._clashes |= alone[:, None] | alone
        self._costs = -np.log([one.chance for one in candidates])

    def apart(self, first: EditSet, second: EditSet) -> bool:
        """Whether they edit different parts of the text."""
        return not self._clashes[np.ix_(first, second)].any()

    def best(self, weight: float, least_chance: float, tried: Container[EditSet]) -> EditSet | None:
        """The untried set that is likeliest both to flip the row and to be real.

        The second chance counts to the power of `weight`, and must reach `least_chance`. Sets grow
        greedily from the best single edits.
        """
        most_cost = -np.log(least_chance) + 1e-9
        singles = self._values_with_one_more([], weight, most_cost)
        found: dict[EditSet, float] = {}
        for rank, first in enumerate(np.argsort(-singles, kind="stable").tolist()):
            if (found and rank >= _STARTS) or np.isinf(singles[first]):
                break
            grown = self._grow(first, singles[first], weight, most_cost)
            found |= {chosen: value for chosen, value in grown if chosen not in tried}
        return max(found, key=found.__getitem__, default=None)

    def _grow(
        self, following: int, value: float, weight: float, most_cost: float
    ) -> Iterator[tuple[EditSet, float]]:
        chosen: list[int] = []
        while np.isfinite(value) and len(chosen) < self._most_edits:
            chosen.append(following)
            yield tuple(sorted(chosen)), value
            values = self._values_with_one_more(chosen, weight, most_cost)
            following = int(values.argmax())
            value = values[following]

    def _values_with_one_more(self, chosen: list[int], weight: float, most_cost: float) -> Floats:
        costs = self._costs + self._costs[chosen].sum()
        values: Floats = self._belief.log_chances_with_one_more(chosen) - weight * costs
        values[self._clashes[chosen].any(axis=0) | (costs > most_cost)] = -np.inf
        return values
