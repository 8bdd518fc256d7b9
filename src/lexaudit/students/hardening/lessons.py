"""What is trained on: texts with the scores that they should get, edited anew for each epoch."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.models.decision import Floats
from lexaudit.students.hardening.distillation import StrongerModel
from lexaudit.students.hardening.noise import Noise

_CLEAN_SHARE = 0.15
_WORDINGS_SCORED = 5
"""Of each row. A stronger model is slower than the one that it teaches, so epochs share them."""
_TEMPERATURE, _LABEL_WEIGHT = 2.0, 0.1


@dataclass(frozen=True)
class Lesson:
    row: AttackedRow
    label: str
    scores: Floats


class Course:
    """The texts of each epoch depend on the seed and its number alone."""

    def __init__(
        self,
        lessons: Sequence[Lesson],
        noise: Noise | None,
        stronger: StrongerModel | None,
        independent: bool,
        seed: int,
    ) -> None:
        self.lessons, self.noise, self.stronger, self._seed = lessons, noise, stronger, seed
        self.independent = independent
        """Whether each score is a flag of its own, and not a share of 1."""
        self._labels: Floats = np.array([one.scores for one in lessons], np.float32)
        self._wordings: dict[int, tuple[list[str], Floats]] = {}
        self.temperature = _TEMPERATURE if stronger else 1.0
        """The loss divides the logits by it, as the stronger model's were."""

    def epoch(self, number: int) -> tuple[list[str], Floats]:
        """A text for each lesson, and its scores. Some are left as they are, to keep accuracy."""
        clean, clean_scores = self._wording(0)
        if not self.noise:
            return clean, clean_scores
        texts, scores = self._wording(
            1 + number % _WORDINGS_SCORED if self.stronger else 1 + number
        )
        random = Random(f"{self._seed} epoch {number}")
        kept = np.array([random.random() < _CLEAN_SHARE for _ in clean])
        texts = [
            clean[at] if kept[at] else self.noise.roughened(at, text, random)
            for at, text in enumerate(texts)
        ]
        return texts, np.where(kept[:, None], clean_scores, scores)

    def _wording(self, turn: int) -> tuple[list[str], Floats]:
        """Turn 0 is the rows' own words."""
        if turn in self._wordings:
            return self._wordings[turn]
        texts = [one.row.text for one in self.lessons]
        if turn and self.noise:
            random = Random(f"{self._seed} wording {turn}")
            vectors = self.stronger.vectors if self.stronger else None
            texts = [self.noise.reworded(at, random, vectors) for at in range(len(texts))]
        if not self.stronger:
            return texts, self._labels
        inputs = [one.row.input(text) for one, text in zip(self.lessons, texts, strict=True)]
        scores = self.stronger.scores(inputs, self.temperature)
        self._wordings[turn] = texts, (1 - _LABEL_WEIGHT) * scores + _LABEL_WEIGHT * self._labels
        return self._wordings[turn]
