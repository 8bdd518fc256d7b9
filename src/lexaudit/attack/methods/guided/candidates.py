"""The changes that the search may make to one row: swaps, rewordings and typos."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from lexaudit.attack.methods.contract import Steps, Task
from lexaudit.attack.methods.guided.edit_sets import Candidate
from lexaudit.attack.methods.guided.expectation import Expectation
from lexaudit.attack.methods.guided.experience import Experience
from lexaudit.attack.methods.guided.row_search import LEAST_TRIED
from lexaudit.attack.methods.options import GuidedOptions
from lexaudit.core.edits import FRAME_KINDS, Edit
from lexaudit.judge.rating.places import Place, editable_places, edits_for
from lexaudit.judge.rating.reader import StrictReader, Swap, swaps_at
from lexaudit.lexicon.reserve import is_reserved, reserved_substitutes
from lexaudit.lexicon.rewording import rewordings
from lexaudit.lexicon.rewording.framing import phrase_of
from lexaudit.lexicon.sentences import sentence_at
from lexaudit.lexicon.typos import typos
from lexaudit.models.decision import Floats

_TYPO_NATURALNESS = 0.95
_MOST_CANDIDATES, _MOST_FRAMES, _MOST_PLACES = 200, 6, 36


class RowCandidates:
    """Finds one row's candidates, and says what to expect of each."""

    def __init__(
        self,
        task: Task,
        direction: str,
        expectation: Expectation,
        experience: Experience,
        reader: StrictReader,
        options: GuidedOptions,
    ) -> None:
        """`direction` names the row's present class and the class to push it to."""
        self._task, self.direction, self._expectation = task, direction, expectation
        self._experience, self._reader, self._options = experience, reader, options
        self.unit = experience.scale * expectation.reach
        """The gain that a correction of 1 stands for."""

    def find(self) -> Steps[list[Candidate]]:
        """The most promising first."""
        task = self._task
        places = [
            place
            for place in editable_places(task.text, task.words())
            if task.may_edit(place.span.start, place.span.end)
        ]
        found = [one for place in self._likeliest(places) for one in self._typos(place)]
        places = self._likeliest([place for place in places if self._offered(place)])
        for place, swaps in zip(places, (yield from self._reader.swaps(places)), strict=True):
            found += self._swaps(place, swaps)
        reworded = self._by_promise(list(self._rewordings()))
        frames = [one for one in reworded if one.kind in FRAME_KINDS]
        least = self._options.least_naturalness
        # Each stage of the search needs some of its own.
        for sort in product((True, False), repeat=2):
            alike = [one for one in frames if (one.naturalness >= least, one.adds_a_claim) == sort]
            found += alike[:_MOST_FRAMES]
        found += [one for one in reworded if one.kind not in FRAME_KINDS]
        return self._by_promise(found)[:_MOST_CANDIDATES]

    def _by_promise(self, found: Sequence[Candidate]) -> list[Candidate]:
        # The seed settles ties, as between words that the profile cannot tell apart.
        shuffled = (found[at] for at in self._task.random().permutation(len(found)))
        return sorted(shuffled, key=lambda one: -(one.gain + one.spread) * one.naturalness)

    def _likeliest(self, places: list[Place]) -> list[Place]:
        if len(places) <= _MOST_PLACES:
            return places
        return sorted(places, key=lambda place: -self._promise(place))[:_MOST_PLACES]

    def _promise(self, place: Place) -> float:
        """A place's worth, before the language model's costly opinion."""
        offered = self._offered(place)
        options = {swap.other: swap.rating for swap in swaps_at(place) if swap.other in offered}
        options |= dict.fromkeys(self._slips(place), _TYPO_NATURALNESS)
        if not options:
            return 0.0
        gains, spreads = self._expect(place, list(options))
        return float(np.sort((gains + spreads / 2) * np.square([*options.values()]))[-2:].sum())

    def _offered(self, place: Place) -> set[str]:
        every = {one.text for one in place.synonyms}
        return (
            every & reserved_substitutes(place.spelling) if self._options.reserved_edits else every
        )

    def _slips(self, place: Place) -> list[str]:
        return typos(place.spelling) if self._options.typos else []

    def _typos(self, place: Place) -> Iterator[Candidate]:
        return self._at(place, dict.fromkeys(self._slips(place), _TYPO_NATURALNESS), "typo")

    def _swaps(self, place: Place, swaps: Sequence[Swap]) -> Iterator[Candidate]:
        offered = self._offered(place)
        chances = {
            one.other: self._reader.chance(one) * self._experience.trust(place.spelling, one.other)
            for one in swaps
            if one.other in offered
        }
        worth_trying = {other: chance for other, chance in chances.items() if chance >= LEAST_TRIED}
        return self._at(place, worth_trying, "word")

    def _at(self, place: Place, chances: dict[str, float], kind: str) -> Iterator[Candidate]:
        if not chances:
            return
        gains, spreads = self._expect(place, list(chances))
        sentence = place.sentence[0]
        for other, gain, spread in zip(chances, gains.tolist(), spreads.tolist(), strict=True):
            if edits := edits_for(self._task, place, other, kind):
                span = min(edits[0].start, place.phrase.start), place.phrase.end
                yield Candidate(
                    place.spelling, other, edits, span, sentence, chances[other], gain, spread
                )

    def _expect(self, place: Place, replacements: Sequence[str]) -> tuple[Floats, Floats]:
        gains, spreads = self._expectation.of(place, replacements)
        corrections = [self.correction(place.spelling, other) for other in replacements]
        scale = self._experience.scale
        return scale * gains + self.unit * np.array(corrections), scale * spreads

    def correction(self, original: str, replacement: str) -> float:
        return self._experience.correction(self.direction, original, replacement)

    def _rewordings(self) -> Iterator[Candidate]:
        for edit in rewordings(self._task.text, self._reader.usage.conversational):
            if self._options.reserved_edits and not is_reserved(edit):
                continue
            if self._task.allows(edit):
                yield self._rewording(edit)

    def _rewording(self, edit: Edit) -> Candidate:
        text, is_frame = self._task.text, edit.kind in FRAME_KINDS
        words = phrase_of(edit) if is_frame else edit.replacement.lower()
        gain, spread = self._expectation.of_rewording((edit.kind, words) if is_frame else None)
        original, scale = f"<{edit.kind}>", self._experience.scale
        return Candidate(
            original,
            words,
            (edit,),
            # Frames share much of their effect, which is that of diluting the text.
            (-1, 0) if is_frame else (edit.start, edit.end),
            sentence_at(text, edit.start)[0],
            self._reader.rewording_chance(text, edit),
            scale * gain + self.unit * self.correction(original, words),
            scale * spread * self._experience.liveliness(edit.kind),
        )
