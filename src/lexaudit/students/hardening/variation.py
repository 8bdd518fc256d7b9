"""Edited copies of rows, for the methods whose edits can be drawn without asking a model."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

import numpy as np

from lexaudit.attack.methods.context import Toolkit
from lexaudit.attack.methods.contract import Task
from lexaudit.attack.options import AttackOptions
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.lexicon.language import other_languages
from lexaudit.models.decision import Answer, Decision
from lexaudit.students.hardening.character_edits import CharacterEdits, Reading
from lexaudit.students.hardening.word_edits import WordEdits

DRAWN_METHODS = ("guided", "characters")
"""The others' edits exist only as the flips that their searches find."""
_TRIES = 4


class Variation:
    """Draws from each kind of edit that the options name."""

    def __init__(self, texts: Sequence[str], options: AttackOptions, read: Reading = str) -> None:
        self._texts = texts
        self._kinds: list[WordEdits | CharacterEdits] = []
        if set(DRAWN_METHODS).isdisjoint(options.methods):
            return
        tasks = [
            Task(at, text, Answer("", {}), Decision(), 1, (0, len(text)), options.seed,
                 options.protected_in(text), language)
            for at, (text, language) in enumerate(zip(texts, other_languages(texts), strict=True))
        ]  # fmt: skip
        if "guided" in options.methods:
            self._kinds.append(WordEdits(tasks, Toolkit(options)))
        if "characters" in options.methods:
            self._kinds.append(CharacterEdits(tasks, options.character_kinds, read))
        elif options.typos:
            self._kinds.append(CharacterEdits(tasks, ["typo"], read))

    def __bool__(self) -> bool:
        return bool(self._kinds)

    def synonyms(self) -> Iterator[tuple[str, str, float]]:
        words = (kind for kind in self._kinds if isinstance(kind, WordEdits))
        return (pair for kind in words for pair in kind.synonyms())

    def draw(self, row: int, random: np.random.Generator) -> str:
        """An edit of one kind, as a flip is. The row's own text if it offers none."""
        for _ in range(_TRIES if self._kinds else 0):
            kind = self._kinds[random.integers(len(self._kinds))]
            if edits := _apart(kind.draw(row, random)):
                return apply_edits(self._texts[row], edits)
        return self._texts[row]


def _apart(edits: Iterable[Edit]) -> list[Edit]:
    """Of edits that overlap, the first to start, or else the first drawn."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=attrgetter("start")):
        if not kept or kept[-1].end <= edit.start:
            kept.append(edit)
    return kept
