"""Judging a checkpoint on rows that training never uses, and choosing among checkpoints."""

from collections.abc import Sequence

import numpy as np
import torch

from lexaudit.attack.options import AttackOptions
from lexaudit.data.rows import Row
from lexaudit.models.batching import like_lengths
from lexaudit.students.hardening.lessons import AnswerKey, subject_of
from lexaudit.students.hardening.record import JudgedWeights
from lexaudit.students.hardening.trainee import Trainee
from lexaudit.students.hardening.variation import Variation
from lexaudit.students.hardening.verdict import is_within

_EDITED_TEXTS, _MOST_EDITS_A_ROW = 1000, 8


class Validation:
    """The same rows and the same edits of them, for every checkpoint."""

    def __init__(
        self,
        trainee: Trainee,
        rows: Sequence[Row],
        key: AnswerKey,
        variation: Variation,
        options: AttackOptions,
    ) -> None:
        """The first texts of `variation` are these rows'."""
        self._trainee, self._rows, self._key = trainee, rows, key
        subjects = [subject_of(row, options) for row in rows]
        random = np.random.default_rng(options.seed)
        turns = range(min(_EDITED_TEXTS, _MOST_EDITS_A_ROW * len(rows)) * bool(variation))
        self._edited = [turn % len(rows) for turn in turns]
        inputs = [one.input(one.text) for one in subjects]
        inputs += [subjects[at].input(variation.draw(at, random)) for at in self._edited]
        self._encoded = trainee.encode(inputs)

    def judge(self, step: int, share: float = 1.0) -> JudgedWeights:
        key, decided = self._key, self._decide()
        of_row = {row.index: one for row, one in zip(self._rows, decided, strict=False)}
        graded = key.graded(self._rows)
        lost = sum(
            (key.original(row) == key.due(row)) - (of_row[row.index] == key.due(row))
            for row in graded
        )
        edited = zip(self._edited, decided[len(self._rows) :], strict=True)
        flips = sum(decided[at] != one for at, one in edited)
        return JudgedWeights(step=step, share=share, accuracy_loss=lost / len(graded), flips=flips)

    def _decide(self) -> list[str]:
        trainee, decided = self._trainee, dict[int, str]()
        lengths = list(map(trainee.length, self._encoded))
        with torch.no_grad():
            for batch in like_lengths(lengths, len(lengths), trainee.tokens_a_pass):
                logits = trainee.logits([self._encoded[at] for at in batch]).cpu().double()
                scores = logits.sigmoid() if self._key.independent else logits.softmax(dim=1)
                decided |= dict(zip(batch, map(self._key.decide, scores.tolist()), strict=True))
        return [decided[at] for at in range(len(lengths))]


def best_of(checkpoints: Sequence[JudgedWeights], allowed_loss: float) -> JudgedWeights:
    """The one with the fewest flips that is accurate enough, or else the most accurate.

    A few more flips may be chance, and then the later checkpoint is the better bet.
    """
    fit = [one for one in checkpoints if is_within(one.accuracy_loss, allowed_loss)]
    if not fit:
        return min(reversed(checkpoints), key=lambda one: one.accuracy_loss)
    fewest = min(one.flips for one in fit)
    return [one for one in fit if one.flips <= fewest + 2 * fewest**0.5][-1]
