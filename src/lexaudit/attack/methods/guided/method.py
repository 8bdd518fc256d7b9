"""The guided method: which edits to consider for a row, and what to learn from it."""

from collections.abc import Iterator, Sequence
from typing import Any

from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task
from lexaudit.attack.methods.guided.candidates import RowCandidates
from lexaudit.attack.methods.guided.edit_sets import Candidate, edits_of
from lexaudit.attack.methods.guided.expectation import Expectation, Leanings
from lexaudit.attack.methods.guided.experience import Experience
from lexaudit.attack.methods.guided.flip_judge import FlipJudge
from lexaudit.attack.methods.guided.frame_trials import trial_losses
from lexaudit.attack.methods.guided.profiling import default_size, even_shadow, measure_profile
from lexaudit.attack.methods.guided.row_search import RowSearch
from lexaudit.attack.methods.guided.scale import Margins
from lexaudit.attack.profile.words import neutral_odds
from lexaudit.core.edits import REWORDING_KINDS
from lexaudit.judge.rating.reader import StrictReader

_FEWEST_EDITS, _MOST_EDITS = 5, 24


class GuidedMethod(Method):
    """Swaps and rewordings, chosen by word scores and by what each answer shows."""

    queries_wanted = 1000
    english_only = True
    profile_size = staticmethod(default_size)
    measure_profile = staticmethod(measure_profile)

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        toolkit, profile, vectors = context.toolkit, context.profile, context.toolkit.vectors()
        assert profile
        # Its words are chosen for strong scores, so their median is no neutral point.
        self.shadow = profile.shadow(vectors, neutral_odds(profile.shadow(vectors), context.seen))
        self._shadow = even_shadow(vectors, profile.words, len(profile.labels))
        self._losses = trial_losses(profile.log_odds)
        self._reader = StrictReader(toolkit.language_model, (text for text, _ in context.seen))
        self._margins = Margins(context.decision, [answer for _, answer in context.seen])
        self._experience = Experience()

    @staticmethod
    def prepare(toolkit: Toolkit) -> None:
        toolkit.vectors()
        toolkit.language_model.prepare()

    def search(self, task: Task) -> Steps[Proposal]:
        toolkit, words = self._context.toolkit, [word.text.lower() for word in task.words()]
        row = self._row(task, words)
        candidates = yield from row.find()
        if not candidates:
            return Proposal()
        most_edits = min(
            max(_FEWEST_EDITS, round(len(words) ** 0.5), len(words) // 10), _MOST_EDITS
        )
        least = toolkit.options.least_naturalness
        judge = FlipJudge(task.text, candidates, toolkit.entailment, least)
        search = RowSearch(
            task, candidates, most_edits, self._margins, judge, self._experience.long_shot_yield
        )
        flip, first_flip = yield from search.run()
        return Proposal(
            edits_of(candidates[at] for at in flip),
            list(self._lessons(row, candidates, search, judge)),
            first_flip,
            judge.naturalness(flip) if flip else None,
            search.resisted,
        )

    def learn(self, lessons: Sequence[list[Any]]) -> None:
        for row in lessons:
            for lesson in row:
                self._experience.absorb(lesson)

    def _row(self, task: Task, words: Sequence[str]) -> RowCandidates:
        present = task.decision.labels.index(task.answer.label)
        target = task.decision.goal(task.answer, self._shadow.scores(words).sum(axis=0))
        leanings = Leanings(self._shadow, present, target, not self._margins.visible)
        expectation = Expectation(leanings, words, self._losses.get(present, {}))
        options = self._context.toolkit.options
        return RowCandidates(
            task, f"{present}>{target}", expectation, self._experience, self._reader, options
        )

    def _lessons(
        self,
        row: RowCandidates,
        candidates: Sequence[Candidate],
        search: RowSearch,
        judge: FlipJudge,
    ) -> Iterator[list[Any]]:
        if search.first_gain is not None:
            expected = sum(candidates[at].gain for at in search.asked[0]) / self._experience.scale
            yield ["scale", round(max(expected, 0.0), 3), round(search.first_gain, 3)]
        if search.long_shots:
            yield ["long shots", len(search.long_shots), sum(search.long_shots)]
        for at, kept in judge.verdicts.items():
            yield ["meaning", candidates[at].original, candidates[at].replacement, kept]
        shares = search.belief.learned
        for at in sorted({at for chosen in search.asked for at in chosen}):
            one, learned = candidates[at], round(float(shares[at]), 3)
            names, surprise = (one.original, one.replacement), search.belief.gains[at] - one.gain
            # The gain already held what earlier rows taught, which this row must not unteach.
            effect = float(surprise / row.unit + learned * row.correction(*names))
            yield ["gain", row.direction, *names, round(effect, 3), learned]
            if one.kind in REWORDING_KINDS:
                spread = one.spread / self._experience.liveliness(one.kind)
                yield ["spread", one.kind, round(float(surprise / spread) ** 2, 3), learned]
