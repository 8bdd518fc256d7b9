"""What an edit should do to a row before any query has tried it.

A gain is a share of the typical row's margin. The numbers were fitted by maximum likelihood to
19,807 single edits of SST-2 training rows; scripts/fit_forecast.py fits them to a new sample.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lexaudit.attack.methods.contract import Task
from lexaudit.attack.methods.guided.phrase_trials import Frame, trial_losses
from lexaudit.attack.methods.guided.profiling import scaled_shadow
from lexaudit.attack.profile.shadow import Shadow
from lexaudit.attack.profile.words import SavedProfile
from lexaudit.core.edits import FRAME_KINDS, Edit
from lexaudit.lexicon.places import Place
from lexaudit.lexicon.vectors import WordVectors
from lexaudit.lexicon.words import zipf
from lexaudit.models.decision import Floats

# Round starting points, not fitted: a run soon learns what rewordings do to its own model.
_FRAME_GAIN, _FRAME_SPREAD = 0.1, 0.15
_GAIN_A_LOSS, _SPREAD_A_LOSS = 0.45, 0.15
_REWORDING_GAIN, _REWORDING_SPREAD, _NEW_WORDS_SPREAD = 0.01, 0.05, 0.15


@dataclass(frozen=True)
class Leanings:
    """How much words, read alone, favour one class over another."""

    shadow: Shadow
    present: int
    target: int
    labels_only: bool

    def of(self, words: Sequence[str]) -> Floats:
        # A word alone is an odd text, so its neighbours get a say. A bare label only gives a side.
        own = 0.35 if self.labels_only else 0.65
        scores = own * self.shadow.scores(words) + (1 - own) * self.shadow.predicted(words)
        leanings: Floats = (scores[:, self.present] - scores[:, self.target]) / 2
        return leanings


class Forecast:
    """The gain to expect of each edit of one row, from the scores of single words."""

    def __init__(
        self, leanings: Leanings, words: Sequence[str], losses: Mapping[Frame, float]
    ) -> None:
        """`losses` is what frames did to a word of this row's class, in the profile."""
        self._leanings, self._losses = leanings, losses
        self.direction = f"{leanings.present}>{leanings.target}"
        """Names the row's class and the class to push it to. Rows that share it share lessons."""
        support = float(np.maximum(leanings.of(words), 0).sum())
        self.word_weight: float = (16 / max(len(words), 4)) ** 0.31 * (6 / (support + 1)) ** 0.24
        """One word's weight among this row's others."""

    def of_rewording(self, edit: Edit) -> tuple[float, float]:
        """The mean and the spread of its gain. An untried frame counts by its words."""
        if edit.kind not in FRAME_KINDS:
            spread = _NEW_WORDS_SPREAD if edit.kind in ("grammar", "filler") else _REWORDING_SPREAD
            return self.word_weight * _REWORDING_GAIN, self.word_weight * spread
        frame = edit.kind, edit.phrase
        if (loss := self._losses.get(frame)) is not None:
            return self.word_weight * _GAIN_A_LOSS * loss, self.word_weight * (
                _FRAME_SPREAD + _SPREAD_A_LOSS * loss
            )
        pull = -float(self._leanings.of([frame[1]])[0])
        gain = _FRAME_GAIN + 0.045 * pull + 0.045 * max(pull, 0)
        return self.word_weight * gain, self.word_weight * _FRAME_SPREAD * math.exp(
            0.2 * max(pull, 0)
        )

    def of(self, place: Place, replacements: Sequence[str]) -> tuple[Floats, Floats]:
        """The mean and the spread of each replacement's gain."""
        word, slot, measured = place.spelling, place.slot, self._leanings.shadow.measured
        own, *others = self._leanings.of([word, *replacements])
        drop = own - np.array(others)
        felt = -0.5 * drop if slot.is_negated else drop
        guessed = np.array([other not in measured for other in replacements])
        rare = np.maximum([4 - zipf(other) for other in replacements], 0)
        phrase = np.array([" " in other for other in replacements])
        gains = 0.007 + 0.045 * felt + 0.045 * np.maximum(felt, 0) + 0.023 * max(-own, 0)
        gains += 0.013 * rare + 0.017 * phrase
        unsure = 0.2 * np.maximum(felt, 0) + 0.19 * np.abs(drop) + 0.1 * rare + 0.32 * phrase
        spreads = 0.08 * np.exp(unsure + 0.07 * guessed + 0.07 * (word not in measured))
        overruled = " but " in place.text[place.span.end : place.sentence[1]]
        weight = math.exp(
            0.265 * abs(own) + 0.24 * (slot.is_predicate + slot.is_negated) - 0.27 * overruled
        )
        return self.word_weight * weight * gains, self.word_weight * weight * spreads


class ProfileForecasts:
    """Makes each row's forecast. Nothing else in the search reads the profile or a class label."""

    def __init__(self, profile: SavedProfile, vectors: WordVectors, labels_only: bool) -> None:
        self._shadow = scaled_shadow(vectors, profile.words, len(profile.labels))
        self._losses, self._labels_only = trial_losses(profile.log_odds), labels_only

    def of_row(self, task: Task) -> Forecast:
        words = [word.text.lower() for word in task.words()]
        leaning = self._shadow.scores(words).sum(axis=0)
        present, target = task.decision.direction(task.answer, leaning)
        leanings = Leanings(self._shadow, present, target, self._labels_only)
        return Forecast(leanings, words, self._losses.get(present, {}))
