"""The model's answers on the unedited rows, and the check that the labels line up with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.core.errors import InputError
from lexaudit.core.progress import progress, say
from lexaudit.data.labels import label_key, match_labels, match_target
from lexaudit.data.rows import Row
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.oracle import Failure, Oracle, Reply

CLEAN = "clean"


@dataclass(frozen=True)
class Baseline:
    """The answers on the unedited rows, and how they are read."""

    decision: Decision
    replies: dict[int, Reply]
    """By row index, for the usable rows."""
    truth: dict[int, str]
    """The model's name for each labelled row's label."""


def resolve_labels(
    rows: Sequence[Row], labels: Sequence[str], label_map: Mapping[str, str], target: str | None
) -> tuple[dict[int, str], str | None]:
    """Each row's label and the target, in the model's own spelling."""
    names = match_labels(rows, labels, label_map)
    truth = {row.index: names[row.label] for row in rows if row.label and not row.problem}
    return truth, None if target is None else match_target(target, labels, label_map)


def measure_baseline(
    oracle: Oracle,
    rows: Sequence[Row],
    subjects: Sequence[AttackedRow],
    declared: tuple[str, ...] | None,
    label_map: Mapping[str, str],
    target: str | None,
) -> Baseline:
    queries = [subject.query(subject.text, CLEAN) for subject in subjects]
    if declared is None:
        # A function names its classes only by answering, so one query precedes the check.
        (first,) = oracle.ask(queries[:1])
        if isinstance(first, Answer) and _names_every_class(first):
            resolve_labels(rows, list(first.probabilities), label_map, target)
    with progress("Checking clean accuracy", len(queries)) as advance:
        replies = oracle.ask(queries, advance)
    answers = [reply for reply in replies if isinstance(reply, Answer)]
    if not answers:
        assert isinstance(replies[0], Failure)
        raise InputError(f"The model failed on every row ({replies[0].message}); mend it first.")
    labels = declared or _observed_labels(answers)
    try:
        truth, target = resolve_labels(rows, labels, label_map, target)
    except InputError as error:
        if declared or _names_every_class(answers[0]):
            raise
        raise InputError(
            f"{error} If the model has classes that it gave for no row, list all with --labels."
        ) from None
    if len(labels) < 2:
        raise InputError(
            f"The model answered '{labels[0]}' for every row; check that it works, and name its "
            "classes with --labels."
        )
    by_index = {subject.index: reply for subject, reply in zip(subjects, replies, strict=True)}
    baseline = Baseline(Decision(labels, target), by_index, truth)
    _refuse_crossed_labels(baseline, rows, set(map(label_key, label_map)))
    return baseline


def _names_every_class(answer: Answer) -> bool:
    return len(answer.probabilities) > 1 and sum(answer.probabilities.values()) > 1 - 1e-6


def _observed_labels(answers: Sequence[Answer]) -> tuple[str, ...]:
    """The model's own order if it keeps to one; answers ranked by score show none."""
    orders = {tuple(answer.probabilities) or (answer.label,) for answer in answers}
    if len(orders) == 1:
        return orders.pop()
    return tuple(sorted({label for order in orders for label in order}))


def _refuse_crossed_labels(baseline: Baseline, rows: Sequence[Row], stated: set[str]) -> None:
    """Stop if another pairing of labels explains the model's answers far better than ours."""
    from scipy.optimize import linear_sum_assignment
    from scipy.stats import binomtest

    labels = baseline.decision.labels
    confusion = np.zeros((len(labels), len(labels)), dtype=int)
    spelling: dict[int, str | None] = {}
    for row in rows:
        reply = baseline.replies.get(row.index)
        if row.index in baseline.truth and isinstance(reply, Answer):
            truth = labels.index(baseline.truth[row.index])
            confusion[truth, labels.index(reply.label)] += 1
            spelling.setdefault(truth, row.label)
    # The half point keeps the present pairing wherever the counts tie.
    _, paired = linear_sum_assignment(confusion + np.eye(len(labels)) / 2, maximize=True)
    moved = [truth for truth in spelling if paired[truth] != truth]
    gained = int(sum(confusion[truth, paired[truth]] for truth in moved))
    lost = int(sum(confusion[truth, truth] for truth in moved))
    total, correct = int(confusion.sum()), int(confusion.trace())
    if not gained or gained < 2 * lost or gained - lost < 0.1 * total:
        return
    if binomtest(gained, gained + lost, alternative="greater").pvalue < 0.05:
        better = ",".join(f"{spelling[truth]}={labels[paired[truth]]}" for truth in spelling)
        doubt = (
            f"The label mapping looks wrong: the model agrees with {correct / total:.0%} of the "
            f"rows, but with {(correct + gained - lost) / total:.0%} under --label-map '{better}'"
        )
        if not stated >= {label_key(spelling[truth] or "") for truth in moved}:
            raise InputError(f"{doubt}; give that option, or state each of those labels otherwise.")
        say(f"{doubt}.")
