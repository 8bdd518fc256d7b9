"""What each row's answer should be: as its label says, or else as the original model does."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.probes.accuracy import CLEAN, Labelling, measure_baseline
from lexaudit.core.errors import IncompleteError
from lexaudit.core.rates import Rate
from lexaudit.core.run_log import RunLog
from lexaudit.data.rows import Row
from lexaudit.models.classifier import Classifier, Input
from lexaudit.models.decision import SMALLEST, Answer, Floats
from lexaudit.models.flags import FlagDecision
from lexaudit.models.oracle import Budget, Failure, Oracle, Query

_ROWS_TO_CHECK_LABELS = 100


def subject_of(row: Row, options: AttackOptions) -> AttackedRow:
    return AttackedRow.of(row, options.edit, 1)


def row_line(index: int, item: Input, label: Any, **more: Any) -> str:
    """A line of JSON, with the column names that `--data` finds by itself."""
    texts = {"text": item} if isinstance(item, str) else {"text": item[0], "text_pair": item[1]}
    return json.dumps({"index": index, **texts, "label": label, **more}) + "\n"


def answers_to(oracle: Oracle, inputs: Sequence[Input]) -> list[Answer]:
    answers = []
    replies = oracle.ask([Query(item, Budget(1), CLEAN) for item in inputs])
    for item, reply in zip(inputs, replies, strict=True):
        if isinstance(reply, Failure):
            raise IncompleteError(
                f"A model failed on the text {str(item)[:60]!r} ({reply.message}); mend it, or "
                "drop that row."
            )
        answers.append(reply)
    return answers


def answers_on(oracle: Oracle, rows: Sequence[Row], options: AttackOptions) -> dict[int, Answer]:
    """To the rows as they are, by index."""
    subjects = [subject_of(row, options) for row in rows]
    answers = answers_to(oracle, [one.input(one.text) for one in subjects])
    return {row.index: answer for row, answer in zip(rows, answers, strict=True)}


class AnswerKey:
    """The right decision for each row, and the scores that training aims at."""

    def __init__(
        self,
        model: Classifier,
        rows: Sequence[Row],
        options: AttackOptions,
        label_map: Mapping[str, str],
        log: RunLog,
        asking: int = _ROWS_TO_CHECK_LABELS,
    ) -> None:
        """The model is asked about the first rows, and any that a label leaves in doubt."""
        asked = [
            row for at, row in enumerate(rows) if at < asking or model.flag_at or not row.label
        ]
        oracle = Oracle(model, options.batch_size, log)
        self._plain = answers_on(oracle, asked, options)
        labelling = Labelling(model, rows, label_map, None, lambda _: None)
        self._baseline = measure_baseline(
            oracle, [subject_of(row, options) for row in asked], labelling
        )
        self.decision = self._baseline.decision
        self.answers = cast(dict[int, Answer], self._baseline.replies)
        """The original model's, on the rows that it was asked about."""
        self.outputs = list(self._plain[asked[0].index].probabilities)
        """The model's names for its scores, in its own order."""
        self.independent, self.label_map = model.multi_label, label_map

    def is_labelled(self, row: Row) -> bool:
        return row.index in self._baseline.truth

    def due(self, row: Row) -> str:
        return self._baseline.truth.get(row.index) or self.answers[row.index].prediction

    def graded(self, rows: Sequence[Row]) -> list[Row]:
        """The rows that accuracy is of: those with a label, or all if none has one."""
        return [row for row in rows if self.is_labelled(row)] or list(rows)

    def accuracy(self, rows: Sequence[Row]) -> Rate:
        """The original model's, on rows that it was asked about."""
        graded = self.graded(rows)
        right = sum(self.answers[row.index].prediction == self.due(row) for row in graded)
        return Rate.of(right, len(graded))

    def scores(self, row: Row) -> Floats:
        if self.is_labelled(row) and not self.decision.thresholds:
            return np.array([name == self.due(row) for name in self.outputs], dtype=float)
        scores = dict(self._plain[row.index].probabilities)
        if isinstance(self.decision, FlagDecision):
            for label, due in self._baseline.true_flags.get(row.index, {}).items():
                # Among scores that add up to 1, a due flag must leave the others nothing.
                if due and not self.independent:
                    scores = dict.fromkeys(scores, 0.0)
                scores[self.decision.flag_of(label).score_name] = float(due)
        values = np.array([scores[name] for name in self.outputs])
        return values if self.independent else (values + SMALLEST) / (values + SMALLEST).sum()
