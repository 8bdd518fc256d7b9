"""Disguises and typos that a reader sees through, drawn afresh for each step of training."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

import numpy as np

from lexaudit.attack.methods.characters.edits import TYPO, edit_for
from lexaudit.attack.methods.contract import Task
from lexaudit.attack.methods.pieces import find_pieces
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.lexicon.characters.disguises import DISGUISES, Disguise, length_in_letters, most_edits

_ROWS_TRIED = 50

Reading = Callable[[str], object]
"""A text as the model's tokenizer gives it to the model."""


class CharacterEdits:
    """Each draw is of one disguise, and has no more edits than the attack may make."""

    def __init__(self, tasks: Sequence[Task], kinds: Collection[str], read: Reading) -> None:
        self._tasks = tasks
        named = [one for one in (*DISGUISES, TYPO) if one.kind in kinds]
        # A disguise that the tokenizer undoes has nothing to teach.
        self._disguises = [one for one in named if self._shows(one, read)] or named

    def draw(self, row: int, random: np.random.Generator) -> Iterator[Edit]:
        disguise = self._disguises[int(random.integers(len(self._disguises)))]
        return _edits(self._tasks[row], disguise, random)

    def _shows(self, disguise: Disguise, read: Reading) -> bool:
        return any(
            read(apply_edits(task.text, [edit])) != read(task.text)
            for task in self._tasks[:_ROWS_TRIED]
            for edit in _edits(task, disguise, task.random())
        )


def _edits(task: Task, disguise: Disguise, random: np.random.Generator) -> Iterator[Edit]:
    pieces = find_pieces(task.text, task.window)
    most = most_edits(length_in_letters(task.text[slice(*task.window)]), disguise.kind)
    edits = (edit_for(task, pieces[at], disguise) for at in random.permutation(len(pieces)))
    return islice(filter(None, edits), most)
