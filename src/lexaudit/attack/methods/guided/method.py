"""The guided method: which edits to consider for a row, and what to learn from it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lexaudit.attack.methods.guided.edit_sets import Candidate, Limits, edits_of, worst_naturalness
from lexaudit.attack.methods.guided.editable import Place, editable_places, edits_for
from lexaudit.attack.methods.guided.expectation import Expectation, Leanings
from lexaudit.attack.methods.guided.experience import Experience
from lexaudit.attack.methods.guided.naturalness import naturalness
from lexaudit.attack.methods.guided.profiling import default_size, even_shadow, measure_profile
from lexaudit.attack.methods.guided.row_search import RowSearch
from lexaudit.attack.methods.guided.scale import Margins
from lexaudit.attack.methods.options import DEFAULT_FLUENCY_MODEL, DEFAULT_NATURALNESS
from lexaudit.attack.profile import neutral_odds
from lexaudit.attack.search import Method, Proposal, Steps, Task, consult
from lexaudit.attack.setting import Setting, Toolkit
from lexaudit.core.attack_records import Attempt, Curve
from lexaudit.lexicon.typos import typos
from lexaudit.models.decision import Floats
from lexaudit.models.helpers.masked_lm import Filling, MaskedLanguageModel, load_masked_lm

_READS_WELL = 0.6
_TYPO_NATURALNESS = 0.7
_MOST_CANDIDATES = 200
_MOST_EDITS = 24
_MOST_PLACES = 36
_FEWEST_EDITS = 5


@dataclass(frozen=True)
class Aim:
    direction: str
    """A row's present class and the class to push it to."""
    expectation: Expectation


def _language_model(toolkit: Toolkit) -> MaskedLanguageModel:
    name = os.fspath(toolkit.options.fluency_model)
    return load_masked_lm(name, toolkit.device, name == DEFAULT_FLUENCY_MODEL)


class GuidedMethod(Method):
    queries_wanted = 1000
    english_only = True
    profile_size = staticmethod(default_size)
    measure_profile = staticmethod(measure_profile)

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        toolkit, profile, vectors = setting.toolkit, setting.profile, setting.toolkit.vectors()
        assert profile
        # Its words are chosen for strong scores, so their median is no neutral point.
        self.shadow = profile.shadow(vectors, neutral_odds(profile.shadow(vectors), setting.seen))
        self._shadow = even_shadow(vectors, profile.log_odds, len(profile.labels))
        self._language_model, self._with_typos = _language_model(toolkit), toolkit.options.typos
        self._least_naturalness = toolkit.options.naturalness or DEFAULT_NATURALNESS
        self._margins = Margins(setting.decision, [answer for _, answer in setting.seen])
        self._experience = Experience()

    @staticmethod
    def prepare(toolkit: Toolkit) -> None:
        toolkit.vectors()
        _language_model(toolkit)

    def search(self, task: Task) -> Steps[Proposal]:
        words = task.words()
        aim = self._aim(task, [word.text.lower() for word in words])
        places = [
            place
            for place in editable_places(task.text, words)
            if task.may_edit(place.span.start, place.span.end)
            and (place.synonyms or self._typos(place))
        ]
        if len(places) > _MOST_PLACES:
            places.sort(key=lambda place: -self._promise(aim, place))
            del places[_MOST_PLACES:]
        fillings = yield from consult(self._language_model.fill, [one.gap() for one in places])
        candidates = [
            candidate
            for place, filling in zip(places, fillings, strict=True)
            for candidate in self._candidates(task, aim, place, filling)
        ]
        # The seed settles ties, as between words that the profile cannot tell apart.
        candidates = [candidates[at] for at in task.random().permutation(len(candidates))]
        candidates.sort(key=lambda one: -(one.gain + one.spread) * one.naturalness)
        del candidates[_MOST_CANDIDATES:]
        if not candidates:
            return Proposal()
        most_edits = min(
            max(_FEWEST_EDITS, round(len(words) ** 0.5), len(words) // 10), _MOST_EDITS
        )
        entailment = self._setting.toolkit.entailment
        limits = Limits(most_edits, self._least_naturalness)
        search = RowSearch(
            task, candidates, limits, self._margins, entailment, self._experience.long_shot_yield
        )
        flip, first_flip = yield from search.run()
        rated = flip and not any(one.is_typo for one in flip)
        return Proposal(
            edits_of(flip),
            list(self._lessons(aim, candidates, search)),
            first_flip,
            worst_naturalness(flip) if rated else None,
        )

    def learn(self, lessons: Sequence[list[Any]]) -> None:
        for row in lessons:
            for lesson in row:
                self._experience.absorb(lesson)

    def describe(
        self, results: Sequence[tuple[Task, Attempt]]
    ) -> tuple[Sequence[Curve], Sequence[str]]:
        ratings = [one.naturalness for _, one in results if one.naturalness is not None]
        fluent = sum(rating >= _READS_WELL for rating in ratings)
        note = (
            f"Flips with a naturalness of {_READS_WELL} or more, which mostly read well: "
            f"{fluent:,} of {len(ratings):,}. Many of the rest read oddly, and "
            f"--naturalness {_READS_WELL} searches without them."
        )
        return (), [note] if fluent < len(ratings) else []

    def _aim(self, task: Task, words: Sequence[str]) -> Aim:
        present = task.decision.labels.index(task.answer.label)
        target = task.decision.goal(task.answer, self._shadow.scores(words).sum(axis=0))
        leanings = Leanings(self._shadow, present, target, not self._margins.visible)
        return Aim(f"{present}>{target}", Expectation(leanings, words))

    def _typos(self, place: Place) -> dict[str, float]:
        slips = typos(place.spelling) if self._with_typos else ()
        return dict.fromkeys(slips, max(_TYPO_NATURALNESS, self._least_naturalness))

    def _synonyms(self, place: Place, filling: Filling | None) -> dict[str, float]:
        return {
            other: trusted
            for other, chance in naturalness(place, filling).items()
            if (trusted := chance * self._experience.trust(place.spelling, other))
            >= self._least_naturalness
        }

    def _promise(self, aim: Aim, place: Place) -> float:
        """A place's worth, before the language model's costly opinion."""
        options = self._typos(place) | self._synonyms(place, None)
        if not options:
            return 0.0
        gains, spreads = self._expect(aim, place, list(options))
        return float(np.sort((gains + spreads / 2) * np.square([*options.values()]))[-2:].sum())

    def _expect(self, aim: Aim, place: Place, replacements: Sequence[str]) -> tuple[Floats, Floats]:
        gains, spreads = aim.expectation.of(place, replacements)
        corrections = [
            self._experience.correction(aim.direction, place.spelling, other)
            for other in replacements
        ]
        scale = self._experience.scale
        return scale * (gains + aim.expectation.reach * np.array(corrections)), scale * spreads

    def _candidates(
        self, task: Task, aim: Aim, place: Place, filling: Filling
    ) -> Iterator[Candidate]:
        synonyms = self._synonyms(place, filling)
        options = self._typos(place) | synonyms
        if not options:
            return
        gains, spreads = self._expect(aim, place, list(options))
        for other, gain, spread in zip(options, gains.tolist(), spreads.tolist(), strict=True):
            if edits := edits_for(task, place, other, "word" if other in synonyms else "typo"):
                yield Candidate(place, other, edits, options[other], gain, spread)

    def _lessons(
        self, aim: Aim, candidates: Sequence[Candidate], search: RowSearch
    ) -> Iterator[list[Any]]:
        scale = self._experience.scale
        if search.first_gain is not None:
            expected = sum(candidates[at].gain for at in search.asked[0]) / scale
            yield ["scale", round(max(expected, 0.0), 3), round(search.first_gain, 3)]
        if search.long_shots:
            yield ["long shots", len(search.long_shots), sum(search.long_shots)]
        for at, kept in search.verdicts.items():
            yield ["meaning", candidates[at].place.spelling, candidates[at].replacement, kept]
        learned = search.belief.learned
        for at in sorted({at for chosen in search.asked for at in chosen}):
            one = candidates[at]
            surprise = (search.belief.gains[at] - one.gain) / (scale * aim.expectation.reach)
            evidence = round(float(surprise), 3), round(float(learned[at]), 3)
            yield ["gain", aim.direction, one.place.spelling, one.replacement, *evidence]
