"""A scale on which the effects of edits roughly add up."""

from collections.abc import Sequence

import numpy as np

from lexaudit.attack.scores import Floats, probabilities
from lexaudit.models.classifier import Answer


def unsquash(values: Floats, ceiling: float) -> Floats:
    """Undo the ceiling that a network's log-odds press against.

    Near it a large change in the text barely moves the score, and would be taken for none.
    """
    return np.arctanh(np.clip(values / (1.02 * max(ceiling, 1e-9)), -0.985, 0.985))


class Margins:
    """How far an answer is from a flip: 1 for the typical unedited row, below 0 once flipped."""

    def __init__(self, labels: Sequence[str], clean: Sequence[Answer]) -> None:
        self._labels = labels
        leads = np.array([self._lead(answer, answer.label) for answer in clean])
        # A few rows may all lie far below the ceiling, so they get more headroom.
        self._ceiling = float(leads.max()) * (1 + 2 / len(leads) ** 1.5)
        self._unit = max(float(np.median(unsquash(leads, self._ceiling))), 0.05)
        self.visible = bool(leads.std() > 1e-9 or (len(leads) < 3 and clean[0].probabilities))
        """False if the model gives labels alone, or scores that never vary."""

    def of(self, answer: Answer, present: str, target: str | None) -> float:
        lead = -self._lead(answer, target) if target else self._lead(answer, present)
        return float(unsquash(np.array(lead), self._ceiling)) / self._unit

    def _lead(self, answer: Answer, label: str) -> float:
        logs = np.log(probabilities(answer, self._labels))
        own = self._labels.index(label) if label in self._labels else 0
        return float(logs[own] - np.delete(logs, own).max())
