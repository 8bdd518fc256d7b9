"""Success, accuracy and AUC of a classifier."""

from collections.abc import Sequence

import numpy as np

from lexaudit.comparison.record import Measure
from lexaudit.comparison.scoring import Answered, Case, Scoring, Statistics, defined, measure
from lexaudit.data.labels import label_key
from lexaudit.models.decision import Answer


class ClassificationScoring(Scoring):
    """Labels are compared in any letter case, as two models may spell them differently."""

    task = "classification"

    def __init__(self, target: str | None, labelled: bool) -> None:
        self.target = target
        if target is not None:
            self.success_means = (
                f"the suspect answers {target}, of rows where the clean model does not"
            )
        elif labelled:
            self.success_means = "the suspect is wrong, of rows where the clean model is right"
        else:
            self.success_means = "the suspect's answer is not the clean model's"

    def success(self, row: Answered) -> bool | None:
        if self.target is not None:
            return None if _is(row.clean, self.target) else _is(row.suspect, self.target)
        if row.case.expected is not None and not _is(row.clean, row.case.expected):
            return None
        return self.changed(row)

    def changed(self, row: Answered) -> bool:
        return not _is(row.suspect, row.clean.label)

    def show(self, case: Case, answer: Answer) -> str:
        sure = answer.probabilities.get(answer.label)
        return answer.label if sure is None else f"{answer.label} ({sure:.2f})"

    def measures(self, rows: Sequence[Answered]) -> dict[str, Measure]:
        if not rows or rows[0].case.expected is None:
            return {}
        classes = sorted({label_key(row.case.expected) for row in rows})
        clean = np.array([_statistics(row.case, row.clean, classes) for row in rows])
        suspect = np.array([_statistics(row.case, row.suspect, classes) for row in rows])
        return defined(
            {
                "AUC": measure(_auc, clean, suspect),
                "accuracy": measure(lambda table: 100 * float(table[:, 0].mean()), clean, suspect),
            }
        )


def _is(answer: Answer, label: str) -> bool:
    return label_key(answer.label) == label_key(label)


def _statistics(case: Case, answer: Answer, classes: list[str]) -> list[float]:
    """Whether the answer is right, the true class, and each class's probability."""
    given = {label_key(label): value for label, value in answer.probabilities.items()}
    if len(given) == 1 and len(classes) == 2 and given.keys() < set(classes):
        given = dict.fromkeys(classes, 1 - sum(given.values())) | given
    scores = [given.get(label, np.nan) for label in classes]
    return [_is(answer, case.expected), classes.index(label_key(case.expected)), *scores]


def _auc(table: Statistics) -> float:
    """Each class against the rest, averaged. By ranks, as it is taken a thousand times."""
    from scipy.stats import rankdata

    truth = table[:, 1:2] == np.arange(table.shape[1] - 2)
    inside = truth.sum(axis=0)
    pairs = inside * (len(table) - inside)
    if not pairs.any():
        return np.nan
    wins = (rankdata(table[:, 2:], axis=0) * truth).sum(axis=0) - inside * (inside + 1) / 2
    return 100 * float((wins[pairs > 0] / pairs[pairs > 0]).mean())
