"""The search on one row: propose edits, ask the model, learn from its answer, and go again."""

from collections.abc import Sequence

import numpy as np

from lexaudit.attack.methods.contract import Steps, Task, ask
from lexaudit.attack.methods.guided.belief import Belief
from lexaudit.attack.methods.guided.edit_sets import Candidate, EditSet, EditSets, edits_of
from lexaudit.attack.methods.guided.margins import Margins

# The power of its chance of being real by which a set is valued. The first queries go to the most
# natural edits, and the last ones care mostly about a flip.
_FIRST_WEIGHT, _LAST_WEIGHT = 2.0, 0.5
# A query is a long shot below this chance over the budget squared: 2.5% at a budget of 10.
_LONG_SHOT = 2.5
# With a flip in hand, a query must be expected to add this much to the chance that it is real.
_WORTH_A_QUERY = 0.005
_GOOD_ENOUGH = 0.85
_FEWEST_EDITS, _MOST_EDITS = 5, 24


class RowSearch:
    """Looks for a flip, and then for one that is likelier to be real."""

    def __init__(
        self,
        task: Task,
        candidates: Sequence[Candidate],
        margins: Margins,
        least_chance: float,
        long_shot_yield: float,
    ) -> None:
        """`long_shot_yield` is how often a query at long odds has flipped a row of this run."""
        self._task, self._candidates, self._margins = task, candidates, margins
        self._least_chance = least_chance
        self._margin = margins.of(task.answer, task.answer)
        self.belief = Belief(
            np.array([one.gain for one in candidates]),
            np.array([one.spread for one in candidates]),
            [one.span[1] for one in candidates],
            self._margin if margins.visible else None,
        )
        words = len(task.words())
        most_edits = min(max(_FEWEST_EDITS, round(words**0.5), words // 10), _MOST_EDITS)
        self._sets = EditSets(candidates, self.belief, most_edits)
        self._long_odds = _LONG_SHOT / (task.budget + 1) ** 2
        self._long_shots_pay = long_shot_yield >= self._long_odds
        self.long_shots: list[bool] = []
        self.asked: list[EditSet] = []
        self.first_gain: float | None = None
        self.first_flip: int | None = None

    def run(self) -> Steps[list[EditSet]]:
        """The best flip, if any. Then one more, if it shares no edit and is probably real."""
        first = yield from self._find()
        if first is None:
            return []
        self.first_flip, flips = len(self.asked), [first]
        while len(self.asked) < self._task.budget and (chosen := self._better_than(flips[-1])):
            if (yield from self._flips(chosen)):
                flips.append(chosen)
        best, *others = reversed(flips)
        apart = (one for one in others if self.chance(one) > 0.5 and self._sets.apart(one, best))
        return [best, *apart][:2]

    def chance(self, chosen: EditSet) -> float:
        """That a flip by these edits is real. A reader must accept each of them."""
        return float(np.prod([self._candidates[at].chance for at in chosen]))

    def _find(self) -> Steps[EditSet | None]:
        while len(self.asked) < self._task.budget and (chosen := self._next()):
            long_shot = self._is_long_shot(chosen)
            flipped = yield from self._flips(chosen)
            if long_shot:
                self.long_shots.append(flipped)
            if flipped:
                return chosen
        return None

    def _next(self) -> EditSet | None:
        """Where long shots do not pay, settle for less natural edits before giving up."""
        spent = len(self.asked) / self._task.budget
        weight = float(np.interp(spent, [0, 0.6], [_FIRST_WEIGHT, _LAST_WEIGHT]))
        for lowered in (weight, _LAST_WEIGHT):
            chosen = self._sets.best(lowered, self._least_chance, self.asked)
            if chosen is None or self._long_shots_pay or not self._is_long_shot(chosen):
                return chosen
        return None if self.asked else chosen

    def _better_than(self, flip: EditSet) -> EditSet | None:
        """A part of the flip, or other edits, whichever promises to add most to its chance."""
        known = self.chance(flip)
        weakest_first = sorted(flip, key=lambda at: self.belief.gains[at])
        options = [tuple(sorted(weakest_first[cut:])) for cut in range(2, len(flip))]
        options += [tuple(other for other in flip if other != at) for at in flip]
        if known < _GOOD_ENOUGH:
            bars = (known + share * (1 - known) for share in (0.2, 0.5))
            options += [self._sets.best(1.0, bar, self.asked) or () for bar in bars]
        worth = {
            one: self.belief.flip_chance(one) * (self.chance(one) - known)
            for one in options
            if one and one not in self.asked
        }
        best = max(worth, key=worth.__getitem__, default=None)
        return best if best and worth[best] >= _WORTH_A_QUERY else None

    def _is_long_shot(self, chosen: EditSet) -> bool:
        return self.belief.flip_chance(chosen) < self._long_odds

    def _flips(self, chosen: EditSet) -> Steps[bool]:
        (answer,) = yield from ask([edits_of(self._candidates[at] for at in chosen)])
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
