"""The changes that the search may make to one row: swaps, rewordings and typos."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from lexaudit.attack.methods.contract import Steps, Task, consult
from lexaudit.attack.methods.guided.edit_sets import Candidate
from lexaudit.attack.methods.guided.experience import Experience
from lexaudit.attack.methods.guided.focus import RowForecast, more_typos
from lexaudit.attack.methods.options import GuidedOptions
from lexaudit.core.edits import FRAME_KINDS, Edit
from lexaudit.judge.rating.rater import Rater
from lexaudit.lexicon.places import Place, editable_places, swap_edits
from lexaudit.lexicon.reserve import is_reserved, reserved_substitutes
from lexaudit.lexicon.rewording import rewordings
from lexaudit.lexicon.typos import typos
from lexaudit.lexicon.words import match_case
from lexaudit.models.decision import Floats
from lexaudit.models.helpers.masked_lm import Filling

_MOST_CANDIDATES, _MOST_FRAMES, _MOST_PLACES = 200, 12, 36
# Most rewordings rate near 1. If they cost nothing, they would ride along with every flip.
_BEST_REWORDING = 0.9


class RowCandidates:
    """Finds one row's candidates, and says what to expect of each."""

    def __init__(
        self,
        task: Task,
        forecast: RowForecast,
        experience: Experience,
        rater: Rater,
        options: GuidedOptions,
    ) -> None:
        self._task, self._forecast, self.direction = task, forecast, forecast.direction
        self._experience, self._rater, self._options = experience, rater, options
        self.unit = experience.scale * forecast.word_weight
        """The gain that a correction of 1 stands for."""

    def find(self, least_chance: float) -> Steps[list[Candidate]]:
        """Those with at least that chance of being real, the most promising first."""
        task = self._task
        places = [
            place
            for place in editable_places(task.text, task.words())
            if task.may_edit(place.span.start, place.span.end)
        ]
        found = [one for place in self._likeliest(places) for one in self._typos(place)]
        places = self._likeliest([place for place in places if place.synonyms])
        fillings: Sequence[Filling | None] = [None] * len(places)
        # A search model answers faster than the language model, which then reads only its flips.
        if task.decision.task != "search":
            fillings = yield from consult(self._rater.read, places)
        for place, filling in zip(places, fillings, strict=True):
            found += self._swaps(place, filling, least_chance)
        found += self._rewordings()
        found = self._by_promise([one for one in found if one.chance >= least_chance])
        spare_frames = {*[one for one in found if one.kind in FRAME_KINDS][_MOST_FRAMES:]}
        return [one for one in found if one not in spare_frames][:_MOST_CANDIDATES]

    def correction(self, original: str, replacement: str) -> float:
        return self._experience.correction(self.direction, original, replacement)

    def _by_promise(self, found: Sequence[Candidate]) -> list[Candidate]:
        # The seed settles ties, as between words that the profile cannot tell apart.
        shuffled = (found[at] for at in self._task.random().permutation(len(found)))
        return sorted(shuffled, key=lambda one: -(one.gain + one.spread) * one.chance)

    def _likeliest(self, places: list[Place]) -> list[Place]:
        if len(places) <= _MOST_PLACES:
            return places
        return sorted(places, key=lambda place: -self._promise(place))[:_MOST_PLACES]

    def _promise(self, place: Place) -> float:
        """A place's worth, before the language model's costly opinion."""
        options = self._substitutes(place, None) | dict.fromkeys(self._slips(place), 1.0)
        if not options:
            return 0.0
        gains, spreads = self._expect(place, list(options))
        return float(np.sort((gains + spreads / 2) * np.square([*options.values()]))[-2:].sum())

    def _substitutes(self, place: Place, filling: Filling | None) -> dict[str, float]:
        chances = self._rater.substitutes(place, filling, self._task.threat)
        if self._options.reserved_edits:
            reserved = reserved_substitutes(place.spelling)
            return {other: chance for other, chance in chances.items() if other in reserved}
        return chances

    def _slips(self, place: Place) -> list[str]:
        task = self._task
        if not task.decision.labels:
            return more_typos(place.spelling)
        wanted = self._options.typos or task.threat == "adversary"
        return typos(place.spelling) if wanted else []

    def _typos(self, place: Place) -> Iterator[Candidate]:
        span, options = place.span, {}
        for slip in self._slips(place):
            edit = Edit(span.start, span.end, match_case(slip, span.text), "typo")
            options[slip] = (edit,), self._rater.chance_of(place.text, edit, self._task.threat)
        return self._at(place, options)

    def _swaps(
        self, place: Place, filling: Filling | None, least_chance: float
    ) -> Iterator[Candidate]:
        chances = self._substitutes(place, filling).items()
        likely = {o: (swap_edits(place, o), one) for o, one in chances if one >= least_chance}
        return self._at(place, likely)

    def _at(
        self, place: Place, options: Mapping[str, tuple[tuple[Edit, ...], float]]
    ) -> Iterator[Candidate]:
        """`options` gives each replacement's edits and its chance."""
        if not options:
            return
        gains, spreads = self._expect(place, list(options))
        for other, gain, spread in zip(options, gains.tolist(), spreads.tolist(), strict=True):
            edits, chance = options[other]
            if self._task.may_edit(edits[0].start, edits[0].end):
                span = min(edits[0].start, place.phrase.start), place.phrase.end
                yield Candidate(place.spelling, other, edits, span, chance, gain, spread)

    def _expect(self, place: Place, replacements: Sequence[str]) -> tuple[Floats, Floats]:
        gains, spreads = self._forecast.of(place, replacements)
        corrections = [self.correction(place.spelling, other) for other in replacements]
        scale = self._experience.scale
        return scale * gains + self.unit * np.array(corrections), scale * spreads

    def _rewordings(self) -> Iterator[Candidate]:
        for edit in rewordings(self._task.text, self._rater.kind_of_text):
            if self._task.allows(edit) and (is_reserved(edit) or not self._options.reserved_edits):
                yield self._rewording(edit)

    def _rewording(self, edit: Edit) -> Candidate:
        is_frame = edit.kind in FRAME_KINDS
        words = edit.phrase if is_frame else edit.replacement.lower()
        gain, spread = self._forecast.of_rewording(edit)
        original, scale = f"<{edit.kind}>", self._experience.scale
        return Candidate(
            original,
            words,
            (edit,),
            # Frames share much of their effect, which is that of diluting the text.
            (-1, 0) if is_frame else (edit.start, edit.end),
            min(self._rater.chance_of(self._task.text, edit, self._task.threat), _BEST_REWORDING),
            scale * gain + self.unit * self.correction(original, words),
            scale * spread * self._experience.spread_factor(edit.kind),
        )
