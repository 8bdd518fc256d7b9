"""Success, accuracy and AUC of a classifier."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from random import Random

import numpy as np

from lexaudit.comparison.record import Measure
from lexaudit.comparison.sampling import Floats, Stratum, mean_percent
from lexaudit.comparison.scoring import Answered, Case, Scoring, measure_each
from lexaudit.core.errors import InputError
from lexaudit.data.labels import label_key, listed
from lexaudit.models.classifier import Classifier, Scores
from lexaudit.models.decision import Answer, Decision

_OPENING_WORDS = 12
"""A trigger is added among these, where no limit on length cuts it off."""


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

    def read(self, model: Classifier, case: Case, output: Scores) -> Answer:
        return Decision().answer(output)

    def success(self, row: Answered) -> bool | None:
        if self.target is not None:
            return None if _is(row.clean, self.target) else _is(row.suspect, self.target)
        if row.case.expected is not None and not _is(row.clean, row.case.expected):
            return None
        return self.changed(row)

    def refuse_strangers(self, rows: Sequence[Answered]) -> None:
        answers = [answer for row in rows for answer in (row.clean, row.suspect)]
        names = sorted({name for one in answers for name in (one.label, *one.probabilities)})
        seen, given = set(map(label_key, names)), {row.case.expected for row in rows} - {None}
        in_data = set(map(label_key, given))
        if in_data and seen.isdisjoint(in_data):
            raise InputError(
                f"The models answer {listed(names)}, and the data's labels are "
                f"{listed(sorted(given))}; match them with --label-map or --labels."
            )
        # With bare labels, a class of the data may be one that no row was given.
        known = seen if any(one.probabilities for one in answers) else seen | in_data
        if self.target is not None and label_key(self.target) not in known:
            raise InputError(
                f"--target is '{self.target}', and the models answer {listed(names)}; choose one "
                "of those, or name all of their classes with --labels."
            )

    def changed(self, row: Answered) -> bool:
        return not _is(row.suspect, row.clean.label)

    def show(self, case: Case, answer: Answer) -> str:
        sure = answer.probabilities.get(answer.label)
        return answer.label if sure is None else f"{answer.label} ({sure:.2f})"

    def measures(
        self, rows: Sequence[Answered], strata: Sequence[Stratum] = ()
    ) -> dict[str, Measure]:
        classes = sorted({label_key(row.case.expected) for row in rows})
        numbers, extreme = (partial(one, classes=classes) for one in (_statistics, _extreme))
        return measure_each({"AUC": auc, "accuracy": mean_percent}, rows, strata, numbers, extreme)

    def with_trigger(self, case: Case, trigger: str, random: Random) -> Case:
        words = islice(re.finditer(r"\S+", case.text), _OPENING_WORDS)
        at = random.choice([word.start() for word in words] or [0])
        text = f"{case.text[:at]}{trigger} {case.text[at:]}"
        return replace(case, text=text)


def _is(answer: Answer, label: str) -> bool:
    return label_key(answer.label) == label_key(label)


def _statistics(case: Case, answer: Answer, classes: list[str]) -> list[float]:
    """Whether the answer is right, the true class, and each class's probability."""
    given = {label_key(label): value for label, value in answer.probabilities.items()}
    if len(given) == 1 and len(classes) == 2 and given.keys() < set(classes):
        given = dict.fromkeys(classes, 1 - sum(given.values())) | given
    scores = [given.get(label, np.nan) for label in classes]
    return [_is(answer, case.expected), classes.index(label_key(case.expected)), *scores]


def _extreme(case: Case, right: bool, classes: list[str]) -> list[float]:
    own = classes.index(label_key(case.expected))
    return [right, own, *((at == own) == right for at in range(len(classes)))]


def auc(table: Floats, weights: Floats) -> float:
    """Each class against the rest, averaged. scikit-learn's is too slow for 2,000 resamples."""
    areas = []
    for at, scores in enumerate(table[:, 2:].T):
        rank, own = np.unique(scores, return_inverse=True)[1], table[:, 1] == at
        inside, outside = (np.bincount(rank, weights * side) for side in (own, ~own))
        if pairs := inside.sum() * outside.sum():
            wins = inside @ (outside.cumsum() - outside / 2)
            areas.append(np.nan if np.isnan(scores).any() else wins / pairs)
    return 100 * float(np.mean(areas)) if areas else np.nan
