"""The search on one row: propose, ask, learn; then shrink a flip, and check its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lexaudit.attack.methods.contract import Steps, Task, ask
from lexaudit.attack.methods.guided.belief import Belief
from lexaudit.attack.methods.guided.edit_sets import Candidate, Chosen, EditSets, edits_of
from lexaudit.attack.methods.guided.flip_judge import FlipJudge
from lexaudit.attack.methods.guided.scale import Margins
from lexaudit.attack.methods.options import DEFAULT_NATURALNESS
from lexaudit.models.decision import Floats

LEAST_TRIED = 0.03
"""A sentence that would read worse than this is not even a doubtful flip."""
# The first queries go to the most natural edits; the last ones care mostly about a flip.
_FIRST_WEIGHT, _LAST_WEIGHT = 2.0, 0.1
# A query is a long shot below this chance over the budget squared: 2.5% at a budget of 10.
_LONG_SHOT = 2.5
# The last half of the budget goes to doubtful edits, unless one that counts has this chance.
_STILL_PROMISING = 0.1
# With a flip in hand, a query for a smaller or a plainer one needs this chance.
_WORTH_IMPROVING = 0.03


@dataclass(frozen=True)
class Stage:
    """A part of the search, and the edits that it may use."""

    until: int
    most_cost: float
    """The limit on the whole text: infinite for doubtful edits."""
    claims: bool = False
    """Whether frames that add a claim may be used."""
    typos: bool = False
    least_chance: float = 0.0


class RowSearch:
    """Edits that would count come first, then typos if they are allowed, then doubtful ones."""

    def __init__(
        self,
        task: Task,
        candidates: Sequence[Candidate],
        most_edits: int,
        margins: Margins,
        judge: FlipJudge,
        long_shot_yield: float,
    ) -> None:
        """`long_shot_yield` is how often a query at long odds has flipped a row of this run."""
        self._task, self._candidates = task, candidates
        self._margins, self._judge = margins, judge
        self._margin = margins.of(task.answer, task.answer)
        self.belief = Belief(
            np.array([one.gain for one in candidates]),
            np.array([one.spread for one in candidates]),
            [one.span[1] for one in candidates],
            self._margin if margins.visible else None,
        )
        self._sets = EditSets(candidates, self.belief, most_edits)
        self._typos = np.array([one.kind == "typo" for one in candidates])
        self._claims = np.array([one.adds_a_claim for one in candidates])
        self._tried: set[Chosen] = set()
        self._long_odds = _LONG_SHOT / (task.budget + 1) ** 2
        self._long_shots_pay = long_shot_yield >= self._long_odds
        self._changed: Chosen = ()
        self._first_flip = 0
        self.long_shots: list[bool] = []
        self.asked: list[Chosen] = []
        self.first_gain: float | None = None
        self.resisted = False
        """Whether the row held against a text that would have counted."""

    def run(self) -> Steps[tuple[Chosen, int | None]]:
        """The best flip, if any, and the query that first gave one of its kind."""
        budget = self._task.budget
        counted = Stage(budget, self._judge.most_cost, claims=True)
        stages = [counted, Stage(budget - 1, np.inf), Stage(budget, np.inf, claims=True)]
        if self._typos.any():
            # Typos are reported apart, so they come in only where synonyms have failed.
            stages[:1] = replace(counted, until=budget - budget // 3), replace(counted, typos=True)
        for stage in stages:
            if flip := (yield from self._find(stage)):
                first_flip = self._first_flip
                return (yield from self._plainer(flip)), first_flip
        # Even a flip that changed the meaning belongs in the raw rate.
        return self._changed, None

    def _plainer(self, flip: Chosen) -> Steps[Chosen]:
        """A flip that adds no claim, if the rest of the budget finds one that reads well."""
        if not self._claims[list(flip)].any():
            return flip
        most_cost = min(self._judge.most_cost, -np.log(DEFAULT_NATURALNESS))
        stage = Stage(self._task.budget, most_cost, least_chance=_WORTH_IMPROVING)
        return (yield from self._find(stage)) or flip

    def _find(self, stage: Stage) -> Steps[Chosen | None]:
        first = len(self.asked)
        while len(self.asked) < stage.until:
            spent = (len(self.asked) - first * stage.typos) / stage.until
            chosen = self._next(stage, np.interp(spent, [0, 0.6], [_FIRST_WEIGHT, _LAST_WEIGHT]))
            if chosen is None or self._should_give_way(stage, chosen):
                return None
            long_shot = self._is_long_shot(chosen)
            flipped = yield from self._flips(chosen)
            if long_shot:
                self.long_shots.append(flipped)
            if not flipped:
                self.resisted |= self._judge.reads_well(chosen)
                continue
            # Shrinking first often leaves the meaning check nothing to read.
            self._first_flip = len(self.asked)
            chosen = yield from self._shrink(chosen)
            if (yield from self._judge.keeps_meaning(chosen)):
                return chosen
            self._changed = self._changed or chosen
        return None

    def _next(self, stage: Stage, weight: Any) -> Chosen | None:
        """Where long shots do not pay, settle for less natural edits before giving up."""
        barred = (self._typos & (not stage.typos)) | (self._claims & (not stage.claims))
        costs: Floats = np.where(barred, np.inf, self._judge.costs)
        most = -np.log(LEAST_TRIED), stage.most_cost
        for lowered in (weight, (weight * _LAST_WEIGHT) ** 0.5, _LAST_WEIGHT):
            chosen = self._sets.best(costs, lowered, most, self._tried)
            if chosen is None or self._long_shots_pay or not self._is_long_shot(chosen):
                return chosen
        return None if self.asked else chosen

    def _should_give_way(self, stage: Stage, chosen: Chosen) -> bool:
        budget = self._task.budget
        is_late = len(self.asked) >= budget - budget // 2
        is_strict = not stage.typos and stage.most_cost < np.inf
        least = _STILL_PROMISING if is_strict and is_late else stage.least_chance
        return self.belief.flip_chance(chosen) < least

    def _is_long_shot(self, chosen: Chosen) -> bool:
        return self.belief.flip_chance(chosen) < self._long_odds

    def _shrink(self, flip: Chosen) -> Steps[Chosen]:
        while len(flip) > 1 and len(self.asked) < self._task.budget:
            weakest_first = sorted(flip, key=lambda at: self.belief.gains[at])
            options = [tuple(sorted(weakest_first[cut:])) for cut in range(2, len(flip))]
            options += [tuple(other for other in flip if other != at) for at in flip]
            chances = {
                one: chance
                for one in options
                if one not in self._tried
                and (chance := self.belief.flip_chance(one)) >= _WORTH_IMPROVING
            }
            if not chances:
                break
            smaller = max(
                chances, key=lambda one: chances[one] * (self._size(flip) - self._size(one))
            )
            if (yield from self._flips(smaller)):
                flip = smaller
        return flip

    def _size(self, chosen: Chosen) -> float:
        return self._judge.cost(chosen) + 0.5 * len(chosen)

    def _flips(self, chosen: Chosen) -> Steps[bool]:
        self._tried.add(chosen)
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
