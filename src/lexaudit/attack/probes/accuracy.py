"""The model's answers on the unedited rows, and the check that the labels line up with them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any, TypeVar

import numpy as np

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.core.errors import InputError
from lexaudit.core.progress import progress, say
from lexaudit.data.flags import Truth, flag_truth
from lexaudit.data.labels import is_usual_label, label_key, match_labels, match_target
from lexaudit.data.rows import Row
from lexaudit.models.classifier import Classifier
from lexaudit.models.decision import Answer, Decision, task_shown
from lexaudit.models.entities import entity_decision
from lexaudit.models.flags import FlagDecision, flag_decision, is_choice, score_names
from lexaudit.models.oracle import Failure, Oracle, Reply
from lexaudit.models.ranking import RankingDecision, refuse_bare_lists

CLEAN = "clean"
Kind = TypeVar("Kind", bound=Decision)
_ROWS_FOR_A_FIRST_ANSWER = 16


@dataclass(frozen=True)
class Baseline:
    """The answers on the unedited rows, and how they are read."""

    decision: Decision
    replies: dict[int, Reply]
    """By row index, for the usable rows."""
    truth: dict[int, str]
    """The model's name for each labelled row's label."""
    true_flags: dict[int, Truth] = field(default_factory=dict)
    wavering: frozenset[int] = frozenset()
    """The rows that got another decision when they were asked again."""
    by_row: dict[int, Decision] = field(default_factory=dict)
    """For a tagger or a search model, each answered row's own decision."""

    def of_row(self, index: int) -> tuple[Decision, Answer]:
        """An answered row's decision, and its unedited answer as that reads it."""
        decision, reply = self.by_row.get(index, self.decision), self.replies[index]
        assert isinstance(reply, Answer)
        return decision, decision.read(reply, ())

    def before_edits(self, row: Row) -> dict[str, Any]:
        """The fields of the row's `Example` that no search bears on."""
        is_class = self.decision.labels and not self.decision.thresholds
        found: dict[str, Any] = {
            "label": self.truth.get(row.index, row.label if is_class else None),
            "true_flags": self.true_flags.get(row.index),
        }
        if isinstance(self.replies.get(row.index), Answer):
            decision, answer = self.of_row(row.index)
            found |= decision.row_fields(answer)
        return found


@dataclass(frozen=True)
class Labelling:
    """The rows' labels and the user's words for classes, to be lined up with a model's."""

    model: Classifier
    rows: Sequence[Row]
    label_map: Mapping[str, str]
    target: str | None
    on_decision: Callable[[Decision], object]
    """Hears the classes as soon as they are known, and may refuse them."""

    def classes(self, labels: Sequence[str]) -> tuple[Decision, dict[int, str]]:
        """The decision among these classes, and each row's label in the model's spelling."""
        names = match_labels(self.rows, labels, self.label_map)
        truth = {row.index: names[row.label] for row in self.rows if row.label and not row.problem}
        return self._aimed(Decision(tuple(labels))), truth

    def flags(self, answers: Sequence[Answer]) -> tuple[FlagDecision, dict[int, Truth]]:
        """As `classes`, for the labels that these plain answers score."""
        decision, known = flag_decision(self.model, answers), score_names(self.model, answers)
        watched = [*decision.thresholds]
        by_number: Sequence[str] = decision.labels if len(watched) == 1 else ()
        if len(known) == 1:
            known = [*decision.labels]
        elif is_choice(self.model, answers):
            by_number = known
        truth = flag_truth(self.rows, watched, known, by_number, self.label_map)
        return self._aimed(decision), truth

    def without_classes(self, task: str, answers: Sequence[Answer]) -> Decision:
        """The decision of a tagger or of a search model."""
        if self.target is not None or self.model.flag_at:
            raise InputError(
                f"--target and --flag-at are for a classifier, and {self.model.name} is none; "
                "drop them."
            )
        if task == "search":
            return self._aimed(
                RankingDecision(top_k=self.model.top_k, documents=self.model.documents)
            )
        return self._aimed(entity_decision(self.model, answers, self.rows, self.label_map))

    def _aimed(self, decision: Kind) -> Kind:
        if self.target is not None:
            target = match_target(self.target, decision.labels, self.label_map)
            decision = replace(decision, target=target)
        self.on_decision(decision)
        return decision


def try_model(oracle: Oracle, subjects: Sequence[AttackedRow], labelling: Labelling) -> str:
    """Give the model's task. Refuse what cannot be used, as a rule after one query."""
    model = labelling.model
    if model.labels and model.hash_covers_weights and not model.flag_at:
        return model.task or "classification"
    queries = [subject.query(subject.text, CLEAN) for subject in subjects]
    replies = oracle.ask(queries[:1])
    # One answer cannot tell a choice from scores that add up to 1 by chance, nor a lone label from
    # the top one of several.
    if not isinstance(first := replies[0], Answer) or (
        model.flag_at and (len(first.probabilities) == 1 or is_choice(model, [first]))
    ):
        replies = oracle.ask(queries[:: ceil(len(queries) / _ROWS_FOR_A_FIRST_ANSWER)])
    answers = _answers(replies)
    if not task_shown(answers):
        answers = _answers(oracle.ask(queries))
    if (task := task_shown(answers)) is None:
        raise InputError(f"{model.name} found nothing in any row; check that it works.")
    if model.task is None and not any((row.label or "").startswith("{") for row in labelling.rows):
        refuse_bare_lists(model.name, answers)
    if task != "classification":
        return task
    if model.flag_at:
        labelling.flags(answers)
    elif not model.labels and names_every_class(answers[0]):
        labelling.classes(list(answers[0].probabilities))
    return task


def measure_baseline(
    oracle: Oracle,
    subjects: Sequence[AttackedRow],
    labelling: Labelling,
    task: str = "classification",
) -> Baseline:
    queries = [subject.query(subject.text, CLEAN) for subject in subjects]
    with progress("Checking clean accuracy", len(queries)) as advance:
        replies = oracle.ask(queries, advance)
    answers, indices = _answers(replies), [subject.index for subject in subjects]
    if task != "classification":
        decision = labelling.without_classes(task, answers)
        by_index = dict(zip(indices, replies, strict=True))
        by_row = {
            row.index: decision.for_row(row.text, row.label, reply)
            for row in labelling.rows
            if isinstance(reply := by_index.get(row.index), Answer)
        }
        return Baseline(decision, by_index, {}, by_row=by_row)
    if labelling.model.flag_at:
        flagging, true_flags = labelling.flags(answers)
        oracle.decide_by(flagging)
        baseline = _flagged(
            flagging, dict(zip(indices, oracle.ask(queries), strict=True)), true_flags
        )
    else:
        decision, truth = _chosen(labelling, answers)
        baseline = Baseline(decision, dict(zip(indices, replies, strict=True)), truth)
    if len(baseline.decision.thresholds) < 2:
        _refuse_crossed_labels(baseline, labelling.rows, set(map(label_key, labelling.label_map)))
    return baseline


def _answers(replies: Sequence[Reply]) -> list[Answer]:
    if answers := [reply for reply in replies if isinstance(reply, Answer)]:
        return answers
    failure = next(reply for reply in replies if isinstance(reply, Failure))
    if failure.replied:
        raise InputError(
            f"The model answered none of the {len(replies):,} rows that were tried "
            f"({failure.message}); check the prompt and --labels."
        )
    raise InputError(f"The model failed on every row ({failure.message}); mend it first.")


def _chosen(labelling: Labelling, answers: Sequence[Answer]) -> tuple[Decision, dict[int, str]]:
    declared = labelling.model.labels
    labels = declared or observed_labels(answers)
    try:
        found = labelling.classes(labels)
    except InputError as error:
        if declared or names_every_class(answers[0]):
            raise
        raise InputError(
            f"{error} If the model has classes that it gave for no row, list all with --labels."
        ) from None
    if len(labels) < 2:
        raise InputError(
            f"The model answered '{labels[0]}' for every row; check that it works, and name its "
            "classes with --labels. If its score is what you act on, give --flag-at."
        )
    return found


def _flagged(
    decision: FlagDecision, replies: dict[int, Reply], true_flags: dict[int, Truth]
) -> Baseline:
    truth = {}
    for index, known in true_flags.items():
        reply = replies[index]
        raised = reply.flags or () if isinstance(reply, Answer) else ()
        # Where the data says nothing of a label, the model's own answer stands in.
        due = [label for label in decision.thresholds if known.get(label, label in raised)]
        truth[index] = decision.name_of(due)
    return Baseline(decision, replies, truth, true_flags)


def names_every_class(answer: Answer) -> bool:
    return len(answer.probabilities) > 1 and sum(answer.probabilities.values()) > 1 - 1e-6


def observed_labels(answers: Sequence[Answer]) -> tuple[str, ...]:
    """The model's own order if it keeps to one; answers ranked by score show none."""
    orders = {tuple(answer.probabilities) or (answer.label,) for answer in answers}
    if len(orders) == 1:
        return orders.pop()
    return tuple(sorted({label for order in orders for label in order}))


def _refuse_crossed_labels(baseline: Baseline, rows: Sequence[Row], stated: set[str]) -> None:
    """Stop if another pairing of labels explains the model's answers far better than ours."""
    from scipy.optimize import linear_sum_assignment
    from scipy.special import bdtrc  # The binomial tail, without the slow import of scipy.stats.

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
    # Lists and columns of flags are matched by name, which no --label-map could cross.
    by_name = baseline.true_flags and not all(map(is_usual_label, map(str, spelling.values())))
    if not by_name and bdtrc(gained - 1, gained + lost, 0.5) < 0.05:
        better = ",".join(f"{spelling[truth]}={labels[paired[truth]]}" for truth in spelling)
        doubt = (
            f"The label mapping looks wrong: the model agrees with {correct / total:.0%} of the "
            f"rows, but with {(correct + gained - lost) / total:.0%} under --label-map '{better}'"
        )
        if not stated >= {label_key(spelling[truth] or "") for truth in moved}:
            raise InputError(f"{doubt}; give that option, or state each of those labels otherwise.")
        say(f"{doubt}.")
