"""What is trained on: texts with the scores that they should get, edited anew for each epoch."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.models.decision import Floats
from lexaudit.students.hardening.distillation import TEMPERATURE, StrongerModel, Taught
from lexaudit.students.hardening.noise import SHARES, Noise

_CLEAN_SHARE = 0.15
_MOST_WORDS_SCORED = 1_000_000
"""A stronger model is slower than the one that it teaches, so epochs share each row's wordings."""
_LABEL_WEIGHT = 0.1
_REWORDED_PARTS, _PARTS_OF_ONE_CLASS, _ROUGH_STRAYS = 0.3, 0.5, 0.3
"""The share of splices whose rows are reworded, and of one class; and of strays with slips too."""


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
        self.temperature = TEMPERATURE if stronger else 1.0
        self._labels: Floats = np.array([one.scores for one in lessons], np.float32)
        self._label_weights = np.full((len(lessons), 1), _LABEL_WEIGHT, np.float32)
        self._words = stronger.words if stronger else None
        self._wordings: dict[int, tuple[list[str], Taught]] = {}
        words = sum(len(one.row.text.split()) for one in lessons)
        self._turns = max(_MOST_WORDS_SCORED // max(words, 1), 1)
        self._by_label = defaultdict[str, list[int]](list)
        for at, one in enumerate(lessons):
            self._by_label[one.label].append(at)

    @property
    def vector_width(self) -> int:
        return int(self._wording(0)[1].vectors.shape[1])

    def epoch(self, number: int) -> tuple[list[str], Taught]:
        """A text for each lesson, and its answer. Some are left as they are, to keep accuracy."""
        clean, of_clean = self._wording(0)
        if not self.noise:
            return clean, of_clean
        reworded, of_reworded = self._wording(
            1 + number % self._turns if self.stronger else 1 + number
        )
        random = Random(f"{self._seed} epoch {number}")
        texts, as_clean = [], np.ones((len(clean), 1), bool)
        for at, text in enumerate(clean):
            if (draw := random.random() - _CLEAN_SHARE) >= SHARES["stray words"]:
                text, as_clean[at] = self.noise.roughened(at, reworded[at], random), False
            elif draw >= 0:
                text = self.noise.with_stray_words(at, random, self._words)
                if random.random() < _ROUGH_STRAYS:
                    text = self.noise.roughened(at, text, random)
            texts.append(text)
        return texts, Taught(
            np.where(as_clean, of_clean.scores, of_reworded.scores),
            np.where(as_clean, of_clean.vectors, of_reworded.vectors),
        )

    def _wording(self, turn: int) -> tuple[list[str], Taught]:
        """Turn 0 is the rows' own words, and is always asked for first."""
        if turn in self._wordings:
            return self._wordings[turn]
        texts = [one.row.text for one in self.lessons]
        if turn and self.noise:
            random = Random(f"{self._seed} wording {turn}")
            texts = [self._in_other_words(self.noise, at, random) for at in range(len(texts))]
        if not self.stronger:
            return texts, Taught.of(self._labels)
        inputs = [one.row.input(text) for one, text in zip(self.lessons, texts, strict=True)]
        taught = self.stronger.teach(inputs)
        if not turn and self.stronger.yields_to_labels:
            self._label_weights[taught.scores.argmax(1) != self._labels.argmax(1)] = 1
        scores = taught.scores + self._label_weights * (self._labels - taught.scores)
        self._wordings[turn] = texts, Taught(scores, taught.vectors)
        return self._wordings[turn]

    def _in_other_words(self, noise: Noise, at: int, random: Random) -> str:
        """A splice of two rows has no known label, so a stronger model must be trusted with it."""
        if not (
            self.stronger and self._label_weights[at, 0] < 1 and random.random() < SHARES["splices"]
        ):
            return noise.reworded(at, random, self._words)
        alike = random.random() < _PARTS_OF_ONE_CLASS
        others = self._by_label[self.lessons[at].label] if alike else range(len(self.lessons))
        first, second = (
            noise.reworded(row, random, self._words)
            if random.random() < _REWORDED_PARTS
            else noise.texts[row]
            for row in (at, random.choice(others))
        )
        return noise.spliced(first, second, random)
