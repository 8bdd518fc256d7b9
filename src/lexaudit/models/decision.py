"""The one place that turns a model's scores into a class, a margin and "is this a flip?"."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from lexaudit.core.edits import Edit
from lexaudit.core.spans import Span
from lexaudit.models.classifier import Scores

Floats = NDArray[np.float64]

SMALLEST = 1e-9
_BARE_LABEL_CONFIDENCE = 0.9
_NO_OUTPUT = Scores({})


@dataclass(frozen=True, slots=True)
class Answer:
    """The class that a model chose, with the probabilities that it gave."""

    label: str
    probabilities: Mapping[str, float]
    flags: tuple[str, ...] | None = None
    """Under thresholds, all the labels that are flagged; `label` then tells of one label only."""
    name: str | None = None
    """The whole decision in words, where that is more than a class."""
    output: Scores = _NO_OUTPUT
    """What a tagger or a search model gave. Only a `Decision` looks inside."""
    margin: float = 0.0
    """With `kinds`, what a `RowDecision` found when it read the output against its row."""
    kinds: tuple[str, ...] = ()

    @property
    def prediction(self) -> str:
        """The whole decision, as a report names it."""
        return self.name or self.label

    @property
    def has_scores(self) -> bool:
        """False for a bare label, whose margin says nothing."""
        return bool(
            self.probabilities or self.output.leads or any(s for _, s in self.output.ranking or ())
        )

    def chance_of(self, label: str | None = None) -> float:
        """Of a class, by default the chosen one. A bare label is certain."""
        label = self.label if label is None else label
        return self.probabilities.get(label, float(label == self.label))

    @property
    def confidence(self) -> float | None:
        """Rounded past the last bits, which vary with the other texts in a batch."""
        value = self.probabilities.get(self.label) if self.prediction == self.label else None
        return None if value is None else round(value, 4)


@dataclass(frozen=True)
class Decision:
    """How a model's scores are read, and which change of class counts as a flip."""

    labels: tuple[str, ...] = ()
    """Empty until a model that names its classes only by answering has answered."""
    target: str | None = None

    task: ClassVar[str] = "classification"

    @property
    def at_risk(self) -> tuple[str, ...]:
        """The kinds of flip that the row, or any row, could suffer, where there are several."""
        return ()

    @property
    def entities(self) -> Sequence[Span]:
        """The spans of the row that are edited apart from their context."""
        return ()

    def for_row(self, text: str, label: str | None, answer: Answer) -> "Decision":
        """The decision for one row, from its label in the data and its unedited answer."""
        return self

    def read(self, answer: Answer, edits: Sequence[Edit]) -> Answer:
        """An answer on the row's text with these edits, made ready for `is_flip` and `margin`."""
        return answer

    def focus(self, start: int, end: int) -> float:
        """How much an edit of this span of the row is likely to matter; about 1."""
        return 1.0

    @property
    def thresholds(self) -> dict[str, float]:
        """By label, if the model flags texts rather than choose a class."""
        return {}

    def answer(self, scores: Scores) -> Answer:
        if scores.spans is not None or scores.ranking is not None:
            hits = [document for document, _ in scores.ranking or ()]
            spans = [(one.start, one.end, one.label) for one in scores.spans or ()]
            return Answer("", {}, name=str(hits[:1] or spans), output=scores)
        known = scores.probabilities
        return Answer(scores.stated or max(known, key=known.__getitem__), known)

    def row_fields(self, answer: Answer) -> dict[str, Any]:
        """What a report stores of an unedited answer, as fields of its `Example`."""
        margin = round(self.margin(answer, answer), 2) if answer.probabilities else None
        return {"prediction": answer.prediction, "confidence": answer.confidence, "margin": margin}

    def flip_fields(self, before: Answer, after: Answer) -> dict[str, Any]:
        """What a report stores of a flip, as fields of its `Flip`."""
        return {
            "adversarial_prediction": after.prediction,
            "adversarial_confidence": after.confidence,
        }

    def is_wrong(self, answer: Answer, truth: str | None) -> bool:
        """Whether an unedited answer leaves an edit nothing to take away."""
        return truth is not None and answer.prediction != truth

    def aims_to_raise_a_flag(self, answer: Answer) -> bool:
        """Whether a search from this answer looks for a false alarm."""
        return False

    def gains_ground(self, before: Answer, after: Answer) -> bool:
        """Whether this is a flip that an adversary would want, such as the loss of any flag."""
        return self.is_flip(before, after)

    def escape_margin(self, before: Answer, after: Answer) -> float:
        """As `margin`, for all that an adversary wants: under thresholds, no flag at all."""
        return self.margin(before, after)

    def escapes(self, before: Answer, after: Answer) -> bool:
        return self.is_flip(before, after)

    def harmlessness(self, answer: Answer) -> float | None:
        """How far an answer is from raising a flag. None if it raises one, or there are none."""
        return None

    def side(self, answer: Answer) -> str:
        """What a search must move this answer away from. Rows on one side share their lessons."""
        return answer.label

    def is_flip(self, before: Answer, after: Answer) -> bool:
        return after.label == self.target if self.target else after.label != before.label

    def probabilities(self, answer: Answer) -> Floats:
        """By class. What the answer leaves unsaid is shared evenly among those it does not name."""
        given = answer.probabilities or {answer.label: _BARE_LABEL_CONFIDENCE}
        unnamed = sum(label not in given for label in self.labels)
        share = (1 - sum(given.values())) / unnamed if unnamed else 0.0
        return np.maximum([given.get(label, share) for label in self.labels], SMALLEST)

    def log_odds(self, answer: Answer) -> Floats:
        values = self.probabilities(answer)
        others = np.maximum((1 - np.eye(len(self.labels))) @ values, SMALLEST)
        odds: Floats = np.log(values / others)
        return odds

    def lead(self, answer: Answer, label: str) -> float:
        """How far a class is ahead of the best other one, as a log of their ratio."""
        logs = np.log(self.probabilities(answer))
        own = self.labels.index(label) if label in self.labels else 0
        return float(logs[own] - np.delete(logs, own).max())

    def margin(self, before: Answer, after: Answer) -> float:
        """How far `after` is from being a flip of `before`; below 0 once it is one."""
        return -self.lead(after, self.target) if self.target else self.lead(after, before.label)

    def rivals(self, label: str) -> list[int]:
        """The places of the classes that this one is chosen from among."""
        return list(range(len(self.labels)))

    def direction(self, answer: Answer, leaning: Floats | None = None) -> tuple[int, int]:
        """The places of the answer's own class and of its `goal`."""
        return self.labels.index(answer.label), self.goal(answer, leaning)

    def goal(self, answer: Answer, leaning: Floats | None = None) -> int:
        """The class to aim at: the target, or the runner-up. `leaning` settles ties."""
        if self.target:
            return self.labels.index(self.target)
        values = self.probabilities(answer)
        others = [at for at, label in enumerate(self.labels) if label != answer.label]
        return max(others, key=lambda at: (values[at], 0 if leaning is None else leaning[at]))


@dataclass(frozen=True)
class RowDecision(Decision, ABC):
    """A decision with no classes, under which an output means something only beside its row."""

    text: str = ""
    before: Scores = _NO_OUTPUT
    """The model's output on the unedited text."""

    def is_flip(self, before: Answer, after: Answer) -> bool:
        return after.margin < 0

    def margin(self, before: Answer, after: Answer) -> float:
        return after.margin

    def row_fields(self, answer: Answer) -> dict[str, Any]:
        return {
            "prediction": answer.prediction,
            "label": self.expected,
            "at_risk": self.at_risk,
            "quality": self.quality(answer),
            "baseline": self.stored(),
        }

    def flip_fields(self, before: Answer, after: Answer) -> dict[str, Any]:
        return {
            "adversarial_prediction": after.prediction,
            "kinds": after.kinds,
            "adversarial_quality": self.quality(after),
        }

    def quality(self, answer: Answer) -> dict[str, float]:
        """The task's usual measures of this answer, from 0 to 1."""
        return {}

    @property
    @abstractmethod
    def expected(self) -> str | None:
        """The right answer in words, or None if the data does not say."""

    @abstractmethod
    def stored(self) -> dict[str, Any]:
        """All that it takes to judge another model's answers on this row, as JSON."""


def task_shown(answers: Sequence[Answer]) -> str | None:
    """None if all are empty lists, which a tagger and a search model both may give."""
    for output in (answer.output for answer in answers):
        if output.ranking is None:
            return "classification" if output.spans is None else "entities"
        if output.spans is None:
            return "search"
    return None


def logit(value: float) -> float:
    return log(max(value, SMALLEST) / max(1 - value, SMALLEST))
