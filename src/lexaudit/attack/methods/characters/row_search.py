"""The search on one row: which disguise to put on, and on which pieces.

Every query carries as many edits as the text can bear. Its answer says how much of the margin that
set took away, and a Bayesian linear model shares that out among the pieces.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from lexaudit.attack.methods.characters.edits import edit_for
from lexaudit.attack.methods.contract import Proposal, Steps, Task, ask
from lexaudit.attack.methods.pieces import Piece
from lexaudit.attack.methods.track_record import TrackRecord
from lexaudit.core.edits import Edit
from lexaudit.lexicon.characters.disguises import Disguise, length_in_letters, most_edits
from lexaudit.models.decision import Floats

_SPREAD = 1.5
_NOISE = 0.1
_DARING = 0.6
_DRAWS = 6
_FADE = 0.9
_NO_EFFECT = 1e-3
_SMALLEST_MARGIN = 0.5
_QUERIES_TO_SHRINK = 3

Choice = tuple[int, ...]


class _Trials:
    """What one disguise has done to this row."""

    def __init__(
        self, task: Task, disguise: Disguise, pieces: Sequence[Piece], salience: Floats, room: int
    ) -> None:
        self._task, self._disguise, self._pieces = task, disguise, pieces
        self._salience, self._room = salience, room
        self._chosen: list[Choice] = []
        self.gains: list[float] = []
        """The share of the margin that each choice took away."""

    @cached_property
    def _edits(self) -> dict[int, Edit]:
        found = (edit_for(self._task, piece, self._disguise) for piece in self._pieces)
        return {at: edit for at, edit in enumerate(found) if edit}

    def edits(self, choice: Choice) -> list[Edit]:
        return [self._edits[at] for at in choice]

    def choose(self, random: np.random.Generator) -> Choice | None:
        """Pieces that were not yet tried together, the most promising first."""
        tried = set(map(frozenset, self._chosen))
        for draw in range(_DRAWS if self._edits else 0):
            weights = self._believed(random, _DARING * (draw + bool(tried)))
            ranked = sorted(self._edits, key=lambda at: -weights[at])[: self._room]
            choice = (ranked[0], *(at for at in ranked[1:] if weights[at] > 0))
            if frozenset(choice) not in tried:
                return choice
        return None

    def record(self, choice: Choice, gain: float) -> None:
        self._chosen.append(choice)
        self.gains.append(gain)

    def _believed(self, random: np.random.Generator, daring: float) -> Floats:
        """A draw of each piece's gain given the answers; with no `daring`, the likeliest."""
        mean = self._salience / np.sort(self._salience)[-self._room :].sum()
        spread = _SPREAD * mean
        weights: Floats = mean + daring * spread * random.standard_normal(len(mean))
        if max(map(abs, self.gains), default=0) < _NO_EFFECT:
            return weights
        rows = np.zeros((len(self._chosen), len(mean)))
        for row, choice in zip(rows, self._chosen, strict=True):
            row[list(choice)] = 1
        # The pieces vary each alone, and all together with the strength of the disguise.
        shared = (rows * spread**2).T + np.outer(mean, rows @ mean)
        kernel = rows @ shared + _NOISE**2 * np.eye(len(rows))
        weights += shared @ np.linalg.solve(kernel, self.gains - rows @ weights)
        return weights


class DisguiseSearch:
    """`promise` is the share of a margin that each disguise is expected to take away."""

    def __init__(
        self,
        task: Task,
        pieces: Sequence[Piece],
        salience: Floats,
        promise: Mapping[Disguise, float],
    ) -> None:
        self._task, self._promise, self._random = task, promise, task.random()
        letters = length_in_letters(task.text[pieces[0].start : pieces[-1].end])
        self._trials = {
            one: _Trials(task, one, pieces, salience, most_edits(letters, one.kind))
            for one in promise
        }
        self._spent = 0

    def run(self) -> Steps[Proposal]:
        task, left = self._task, list(self._trials)
        margin = task.decision.margin(task.answer, task.answer)
        while left and self._spent < task.budget:
            disguise = max(left, key=self._hope)
            trials = self._trials[disguise]
            if (choice := trials.choose(self._random)) is None:
                left.remove(disguise)
                continue
            (answer,) = yield from ask([trials.edits(choice)])
            self._spent += 1
            if task.is_flip(answer):
                trials.record(choice, 1.0)
                first = self._spent
                edits = yield from self._shrunk(trials.edits(choice))
                return Proposal(tuple(edits), self._lessons(), first)
            taken = margin - task.decision.margin(task.answer, answer)
            trials.record(choice, taken / max(margin, _SMALLEST_MARGIN))
        return Proposal((), self._lessons())

    def _hope(self, disguise: Disguise) -> float:
        """A disguise that the model does not notice makes way for the others at once."""
        gains = self._trials[disguise].gains
        if gains and max(map(abs, gains)) < _NO_EFFECT:
            return _NO_EFFECT * self._promise[disguise] / len(gains)
        seen = [self._promise[disguise], *([max(*gains, 0.0)] if gains else [])]
        return sum(seen) / len(seen) * _FADE ** len(gains)

    def _shrunk(self, edits: list[Edit]) -> Steps[list[Edit]]:
        """As few of the first edits as still flip, by bisection."""
        too_few, enough = 0, len(edits)
        for _ in range(min(_QUERIES_TO_SHRINK, self._task.budget - self._spent)):
            if (middle := (too_few + enough) // 2) > too_few:
                (answer,) = yield from ask([edits[:middle]])
                too_few, enough = (
                    (too_few, middle) if self._task.is_flip(answer) else (middle, enough)
                )
        return edits[:enough]

    def _lessons(self) -> list[list[str | float]]:
        tried = ((one.name, trials.gains) for one, trials in self._trials.items())
        return TrackRecord.lessons((name, gains[0]) for name, gains in tried if gains)
