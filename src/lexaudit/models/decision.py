"""The one place that turns a model's scores into a class, a margin and "is this a flip?"."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lexaudit.models.classifier import Scores

Floats = NDArray[np.float64]

SMALLEST = 1e-9
_BARE_LABEL_CONFIDENCE = 0.9


@dataclass(frozen=True, slots=True)
class Answer:
    """The class that a model chose, with the probabilities that it gave."""

    label: str
    probabilities: Mapping[str, float]
    flags: tuple[str, ...] | None = None
    """Under thresholds, all the labels that are flagged; `label` then tells of one label only."""
    flags_name: str | None = None

    @property
    def prediction(self) -> str:
        """The whole decision, as a report names it."""
        return self.flags_name or self.label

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

    @property
    def thresholds(self) -> dict[str, float]:
        """By label, if the model flags texts rather than choose a class."""
        return {}

    def answer(self, scores: Scores) -> Answer:
        known = scores.probabilities
        return Answer(scores.stated or max(known, key=known.__getitem__), known)

    def flag_scores(self, answer: Answer) -> dict[str, float] | None:
        """The scores that thresholds are held against, rounded as `confidence` is."""
        return {label: round(answer.probabilities[label], 4) for label in self.thresholds} or None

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

    def goal(self, answer: Answer, leaning: Floats | None = None) -> int:
        """The class to aim at: the target, or the runner-up. `leaning` settles ties."""
        if self.target:
            return self.labels.index(self.target)
        values = self.probabilities(answer)
        others = [at for at, label in enumerate(self.labels) if label != answer.label]
        return max(others, key=lambda at: (values[at], 0 if leaning is None else leaning[at]))
