"""The guided method: which edits to consider for a row, and what to learn from it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task
from lexaudit.attack.methods.guided.candidates import RowCandidates
from lexaudit.attack.methods.guided.edit_sets import Candidate, edits_of
from lexaudit.attack.methods.guided.experience import Experience
from lexaudit.attack.methods.guided.focus import FocusForecast, RowForecast
from lexaudit.attack.methods.guided.forecast import ProfileForecasts
from lexaudit.attack.methods.guided.margins import Margins
from lexaudit.attack.methods.guided.profiling import default_size, measure_profile
from lexaudit.attack.methods.guided.row_search import RowSearch
from lexaudit.attack.profile.words import neutral_odds
from lexaudit.core.edits import REWORDING_KINDS
from lexaudit.judge.rating.rater import Rater

LEAST_CHANCE = 0.25
"""A flip that is less likely to be real only widens the interval, so it is not looked for."""
_LEAST_AT_ANY_BAR = 0.01


class GuidedMethod(Method):
    """Swaps and rewordings, chosen by word scores and by what each answer shows."""

    queries_wanted = 1000
    english_only = True
    scope = "context"
    profile_size = staticmethod(default_size)
    measure_profile = staticmethod(measure_profile)

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        toolkit, profile = context.toolkit, context.profile
        texts, answers = zip(*context.seen, strict=True)
        self._margins = Margins(context.decision, answers)
        self._forecasts: Callable[[Task], RowForecast] = FocusForecast
        if profile:
            vectors = toolkit.vectors()
            # Its words are chosen for strong scores, so their median is no neutral point.
            neutral = neutral_odds(profile.shadow(vectors), context.sides)
            self.shadow = profile.shadow(vectors, neutral)
            self._forecasts = ProfileForecasts(profile, vectors, not self._margins.visible).of_row
        self._rater = Rater(texts, toolkit.language_model, None)
        self._experience = Experience()
        bar = toolkit.options.naturalness
        self._least_chance = LEAST_CHANCE if bar is None else max(bar, _LEAST_AT_ANY_BAR)

    @staticmethod
    def prepare(toolkit: Toolkit) -> None:
        if toolkit.task == "classification":
            toolkit.vectors()
        toolkit.language_model.prepare()

    def search(self, task: Task) -> Steps[Proposal]:
        forecast, options = self._forecasts(task), self._context.toolkit.options
        row = RowCandidates(task, forecast, self._experience, self._rater, options)
        candidates = yield from row.find(self._least_chance)
        if not candidates:
            return Proposal()
        search = RowSearch(
            task, candidates, self._margins, self._least_chance, self._experience.long_shot_yield
        )
        flips = yield from search.run()
        best, *more = [edits_of(candidates[at] for at in flip) for flip in flips] or [()]
        lessons = list(self._lessons(row, candidates, search))
        return Proposal(best, lessons, search.first_flip, tuple(more))

    def learn(self, lessons: Sequence[list[Any]]) -> None:
        for row in lessons:
            for lesson in row:
                self._experience.absorb(lesson)

    def _lessons(
        self, row: RowCandidates, candidates: Sequence[Candidate], search: RowSearch
    ) -> Iterator[list[Any]]:
        if search.first_gain is not None:
            expected = sum(candidates[at].gain for at in search.asked[0]) / self._experience.scale
            yield ["scale", round(max(expected, 0.0), 3), round(search.first_gain, 3)]
        if search.long_shots:
            yield ["long shots", len(search.long_shots), sum(search.long_shots)]
        shares = search.belief.learned
        for at in sorted({at for chosen in search.asked for at in chosen}):
            one, learned = candidates[at], round(float(shares[at]), 3)
            names, surprise = (one.original, one.replacement), search.belief.gains[at] - one.gain
            # The gain already held what earlier rows taught, which this row must not unteach.
            effect = float(surprise / row.unit + learned * row.correction(*names))
            yield ["gain", row.direction, *names, round(effect, 3), learned]
            if one.kind in REWORDING_KINDS:
                spread = one.spread / self._experience.spread_factor(one.kind)
                yield ["spread", one.kind, round(float(surprise / spread) ** 2, 3), learned]
