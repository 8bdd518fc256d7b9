"""A scale on which the effects of edits roughly add up."""

from collections.abc import Sequence

import numpy as np

from lexaudit.models.decision import Answer, Decision, Floats


def unsquash(values: Floats, ceiling: float) -> Floats:
    """Undo the ceiling that a network's log-odds press against.

    Near it a large change in the text barely moves the score, and would be taken for none.
    """
    return np.arctanh(np.clip(values / (1.02 * max(ceiling, 1e-9)), -0.985, 0.985))


class Margins:
    """How far an answer is from a flip: 1 for the typical unedited row, below 0 once flipped."""

    def __init__(self, decision: Decision, clean: Sequence[Answer]) -> None:
        self._decision = decision
        leads = np.abs([decision.margin(answer, answer) for answer in clean])
        # A few rows may all lie far below the ceiling, so they get more headroom.
        self._ceiling = float(leads.max()) * (1 + 2 / len(leads) ** 1.5)
        self._unit = max(float(np.median(unsquash(leads, self._ceiling))), 0.05)
        self.visible = bool(leads.std() > 1e-9 or (len(leads) < 3 and clean[0].has_scores))
        """False if the model gives labels alone, or scores that never vary."""

    def of(self, before: Answer, after: Answer) -> float:
        margin = np.array(self._decision.margin(before, after))
        return float(unsquash(margin, self._ceiling)) / self._unit
