"""Which edits to make together: the likeliest to flip a row while it still reads naturally."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lexaudit.attack.methods.guided.belief import Belief
from lexaudit.core.edits import FRAME_KINDS, Edit
from lexaudit.lexicon.rewording.framing import adds_a_claim
from lexaudit.models.decision import Floats

_STARTS = 8

Chosen = tuple[int, ...]


@dataclass(frozen=True)
class Candidate:
    """One change that the search may make, and what it expects of it."""

    original: str
    """With `replacement`, the name under which later rows remember it."""
    replacement: str
    edits: tuple[Edit, ...]
    span: tuple[int, int]
    """What no other change may touch."""
    sentence: int
    naturalness: float
    gain: float
    spread: float

    @property
    def kind(self) -> str:
        return self.edits[-1].kind

    @property
    def adds_a_claim(self) -> bool:
        return adds_a_claim(self.kind, self.replacement)


def edits_of(edited: Iterable[Candidate]) -> tuple[Edit, ...]:
    edits = sorted((edit for one in edited for edit in one.edits), key=_opener_first)
    if len(edits) > 1 and edits[0].kind == "opener" and edits[1].start == 0:
        # Both replace the first word: the opener keeps only its own words, and the case.
        opener, other = edits[:2]
        own, word = opener.replacement[: -opener.end], opener.replacement[-opener.end :]
        text = other.replacement
        lowered = text[0].lower() + text[1:] if word[0].islower() else text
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
        opens = np.array([one.kind == "opener" for one in candidates])
        cases = np.array([one.kind == "case" for one in candidates]) & (starts == 0)
        overlap = (starts[:, None] < ends) & (starts < ends[:, None])
        overlap |= (starts[:, None] == starts) & (ends[:, None] == ends)
        # One frame is a turn of phrase, and two are a mannerism.
        self._clashes = np.where(frames[:, None] | frames, frames[:, None] & frames, overlap)
        self._clashes |= (opens[:, None] & cases) | (cases[:, None] & opens)
        self._sentences = np.array([one.sentence for one in candidates])

    def best(
        self, costs: Floats, weight: float, most: tuple[float, float], tried: Container[Chosen]
    ) -> Chosen | None:
        """The untried set with the highest log chance of a flip, less its weighted costs.

        A cost is minus the log of an edit's naturalness, or infinite to bar the edit. `most`
        limits their sum in one sentence, and in the text. Sets grow greedily from the best edits.
        """
        singles = self._values_with_one_more([], costs, weight, most)
        found: dict[Chosen, float] = {}
        for rank, first in enumerate(np.argsort(-singles, kind="stable").tolist()):
            if found and rank >= _STARTS:
                break
            grown = self._grow(first, singles[first], costs, weight, most)
            found |= {chosen: value for chosen, value in grown if chosen not in tried}
        return max(found, key=found.__getitem__, default=None)

    def _grow(
        self, following: int, value: float, costs: Floats, weight: float, most: tuple[float, float]
    ) -> Iterator[tuple[Chosen, float]]:
        chosen: list[int] = []
        while np.isfinite(value) and len(chosen) < self._most_edits:
            chosen.append(following)
            yield tuple(sorted(chosen)), value
            values = self._values_with_one_more(chosen, costs, weight, most)
            following = int(values.argmax())
            value = values[following]

    def _values_with_one_more(
        self, chosen: list[int], costs: Floats, weight: float, most: tuple[float, float]
    ) -> Floats:
        in_text = costs + costs[chosen].sum()
        in_sentence = costs + (self._sentences[:, None] == self._sentences[chosen]) @ costs[chosen]
        values: Floats = self._belief.log_chances_with_one_more(chosen) - weight * in_text
        values[
            self._clashes[chosen].any(axis=0) | (in_sentence > most[0]) | (in_text > most[1])
        ] = -np.inf
        return values
