"""The search on one row: propose, check the meaning, ask, learn; then shrink."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from lexaudit.attack.meaning import Entailment, entails_both_ways
from lexaudit.attack.methods.guided.belief import Belief
from lexaudit.attack.methods.guided.edit_sets import Candidate, Chosen, EditSets, Limits, edits_of
from lexaudit.attack.methods.guided.scale import Margins
from lexaudit.attack.search import Steps, Task, ask
from lexaudit.core.edits import Edit
from lexaudit.models.decision import Floats

# The first queries go to the most natural edits; the last ones care mostly about a flip.
_FIRST_WEIGHT, _LAST_WEIGHT = 2.0, 0.1
# A query is a long shot below this chance over the budget squared: 2.5% at a budget of 10.
_LONG_SHOT = 2.5
_WORTH_A_TRY = 0.03


class RowSearch:
    def __init__(
        self,
        task: Task,
        candidates: Sequence[Candidate],
        limits: Limits,
        margins: Margins,
        entailment: Entailment | None,
        long_shot_yield: float,
    ) -> None:
        """`long_shot_yield` is how often a query at long odds has flipped a row of this run."""
        self._task, self._candidates = task, candidates
        self._margins, self._entailment = margins, entailment
        self._margin = margins.of(task.answer, task.answer)
        self.belief = Belief(
            np.array([one.gain for one in candidates]),
            np.array([one.spread for one in candidates]),
            [one.place.phrase.start for one in candidates],
            self._margin if margins.visible else None,
        )
        self._costs = -np.log([one.naturalness for one in candidates])
        self._sets = EditSets(candidates, self.belief, limits)
        self._typos = np.array([one.is_typo for one in candidates])
        self._tried: set[Chosen] = set()
        self._passages: dict[Chosen, bool] = {}
        self._refusals_left = task.budget + limits.most_edits
        self._long_odds = _LONG_SHOT / (task.budget + 1) ** 2
        self._long_shots_pay = long_shot_yield >= self._long_odds
        self.long_shots: list[bool] = []
        self.asked: list[Chosen] = []
        self.first_gain: float | None = None
        self.verdicts: dict[int, bool] = {}

    def run(self) -> Steps[tuple[list[Candidate], int | None]]:
        """The flip's edits, and the query that first flipped the row."""
        budget = self._task.budget
        # Typos are reported apart, so they come in only where synonyms have failed.
        held_back = budget // 3 if self._typos.any() else 0
        flip = yield from self._find(budget - held_back, barred=self._typos)
        if flip is None and self._typos.any():
            self._refusals_left += held_back + 1
            flip = yield from self._find(budget, barred=np.zeros_like(self._typos))
        if flip is None:
            return [], None
        first_flip = len(self.asked)
        flip = yield from self._shrink(flip)
        return [self._candidates[at] for at in flip], first_flip

    def _find(self, until: int, barred: Any) -> Steps[Chosen | None]:
        while len(self.asked) < until and self._refusals_left > 0:
            weight = np.interp(len(self.asked), [0, 0.6 * until], [_FIRST_WEIGHT, _LAST_WEIGHT])
            chosen = self._next(np.where(barred, np.inf, self._costs), float(weight))
            if chosen is None:
                return None
            long_shot = self._is_long_shot(chosen)
            flipped = yield from self._flips(chosen, blame=True)
            if long_shot and chosen in self.asked:
                self.long_shots.append(flipped)
            if flipped:
                return chosen
        return None

    def _next(self, costs: Floats, weight: float) -> Chosen | None:
        """Where long shots do not pay, settle for less natural edits before giving up."""
        for lowered in (weight, (weight * _LAST_WEIGHT) ** 0.5, _LAST_WEIGHT):
            chosen = self._sets.best(costs, lowered, self._tried)
            if chosen is None or self._long_shots_pay or not self._is_long_shot(chosen):
                return chosen
        return None if self.asked else chosen

    def _is_long_shot(self, chosen: Chosen) -> bool:
        return self.belief.flip_chance(chosen) < self._long_odds

    def _shrink(self, flip: Chosen) -> Steps[Chosen]:
        while len(flip) > 1 and len(self.asked) < self._task.budget:
            weakest_first = sorted(flip, key=lambda at: self.belief.gains[at])
            options = [tuple(sorted(weakest_first[cut:])) for cut in range(2, len(flip))]
            options += [tuple(other for other in flip if other != at) for at in flip]
            chances = {
                one: self.belief.flip_chance(one) for one in options if one not in self._tried
            }
            if not chances or max(chances.values()) < _WORTH_A_TRY:
                break
            smaller = max(
                chances, key=lambda one: chances[one] * (self._cost(flip) - self._cost(one))
            )
            if (yield from self._flips(smaller, blame=False)):
                flip = smaller
        return flip

    def _cost(self, chosen: Chosen) -> float:
        return float(self._costs[list(chosen)].sum()) + 0.5 * len(chosen)

    def _flips(self, chosen: Chosen, blame: bool) -> Steps[bool]:
        """Ask the model, unless the text would not count."""
        self._tried.add(chosen)
        if not (yield from self._keeps_meaning(chosen, blame)):
            self._refusals_left -= 1
            return False
        (answer,) = yield from ask([self._edits(chosen)])
        self.asked.append(chosen)
        flipped = self._task.is_flip(answer)
        if self._margins.visible:
            margin = self._margins.of(self._task.answer, answer)
            self.belief.observe_margin(chosen, margin)
            if self.first_gain is None:
                self.first_gain = self._margin - margin
        else:
            self.belief.observe_outcome(chosen, flipped)
        return flipped

    def _keeps_meaning(self, chosen: Chosen, blame: bool) -> Steps[bool]:
        by_sentence: defaultdict[int, list[int]] = defaultdict(list)
        for at in chosen:
            if not self._typos[at]:
                by_sentence[self._candidates[at].place.sentence[0]].append(at)
        kept = True
        for together in by_sentence.values():
            if not (yield from self._passes(tuple(together))):
                if not blame:
                    return False
                kept = False
                yield from self._bar_culprit(together)
        return kept

    def _passes(self, together: Chosen) -> Steps[bool]:
        if self._entailment is None:
            return True
        if together not in self._passages:
            self._passages[together] = yield from entails_both_ways(
                self._entailment, self._task.text, self._edits(together)
            )
        if self._passages[together]:
            self.verdicts |= dict.fromkeys(together, True)
        return self._passages[together]

    def _bar_culprit(self, together: Sequence[int]) -> Steps[None]:
        suspects = [at for at in together if not self.verdicts.get(at)] or list(together)
        suspects.sort(key=lambda at: -self._costs[at])
        culprit = suspects[-1] if not self.verdicts.get(suspects[0]) else suspects[0]
        for at in suspects[:-1]:
            if not self.verdicts.get(at) and not (yield from self._passes((at,))):
                culprit = at
                break
        self._costs[culprit] = np.inf
        self.verdicts[culprit] = False

    def _edits(self, chosen: Chosen) -> tuple[Edit, ...]:
        return edits_of(self._candidates[at] for at in chosen)
