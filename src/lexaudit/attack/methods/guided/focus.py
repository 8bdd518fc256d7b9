"""What to expect of an edit where the model has no classes, and so no profile of word scores."""

from collections.abc import Sequence
from itertools import islice
from random import Random

import numpy as np

from lexaudit.attack.methods.contract import Task
from lexaudit.attack.methods.guided.forecast import Forecast
from lexaudit.core.edits import FRAME_KINDS, Edit
from lexaudit.lexicon.places import Place
from lexaudit.lexicon.typos import kept_start, slips, typos
from lexaudit.lexicon.words import zipf
from lexaudit.models.decision import Floats

# Round starting points, not fitted: a run soon learns what edits do to its own model.
_WORD_GAIN, _FRAME_GAIN, _REWORDING_GAIN = 0.15, 0.08, 0.03
_SPREAD_A_GAIN = 1.5
_COMMON = 5.0
_TELLING_START, _MORE_TYPOS = 6, 5


class FocusForecast:
    """An edit matters where the row's decision says so, and the more for bringing a rare word."""

    direction = ""
    word_weight = 1.0

    def __init__(self, task: Task) -> None:
        self._focus = task.decision.focus

    def of(self, place: Place, replacements: Sequence[str]) -> tuple[Floats, Floats]:
        rarity = np.clip([1 - zipf(other) / _COMMON for other in replacements], 0, 1)
        # A word that keeps its start keeps its first piece, and with it much of its vector.
        kept = [kept_start(place.spelling, other) for other in replacements]
        rarity *= 1.5 - np.minimum(kept, _TELLING_START) / _TELLING_START
        gains = _WORD_GAIN * self._focus(place.span.start, place.span.end) * (0.5 + rarity)
        return gains, _SPREAD_A_GAIN * gains

    def of_rewording(self, edit: Edit) -> tuple[float, float]:
        near = min(max(self._focus(edit.start, edit.end), 0.5), 2.0)
        gain = near * (_FRAME_GAIN if edit.kind in FRAME_KINDS else _REWORDING_GAIN)
        return gain, 2 * _SPREAD_A_GAIN * gain


def more_typos(word: str) -> list[str]:
    """The usual ones and a few elsewhere in the word, as typos are a main risk of these models."""
    drawn = islice(slips(word, "en", Random(word)), _MORE_TYPOS)
    return list(dict.fromkeys([*typos(word), *drawn]))


RowForecast = Forecast | FocusForecast
