"""A model's answer as log-odds, whether it gave all scores, the top ones or a bare label."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lexaudit.models.classifier import Answer

Floats = NDArray[np.float64]

_BARE_LABEL_CONFIDENCE = 0.9
_SMALLEST = 1e-9


def probabilities(answer: Answer, labels: Sequence[str]) -> Floats:
    """What the answer leaves unsaid is shared evenly among the classes that it does not name."""
    given = answer.probabilities or {answer.label: _BARE_LABEL_CONFIDENCE}
    unnamed = sum(label not in given for label in labels)
    share = (1 - sum(given.values())) / unnamed if unnamed else 0.0
    return np.maximum([given.get(label, share) for label in labels], _SMALLEST)


def log_odds(answer: Answer, labels: Sequence[str]) -> Floats:
    values = probabilities(answer, labels)
    others = np.maximum((1 - np.eye(len(labels))) @ values, _SMALLEST)
    odds: Floats = np.log(values / others)
    return odds


def rival(answer: Answer, labels: Sequence[str], leaning: Floats) -> int:
    """The class nearest to winning; `leaning` decides where the answer ranks no others."""
    values = probabilities(answer, labels)
    others = [at for at, label in enumerate(labels) if label != answer.label]
    return max(others, key=lambda at: (values[at], leaning[at]))
