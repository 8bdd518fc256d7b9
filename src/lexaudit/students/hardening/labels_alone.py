"""A model with its scores hidden, so that flatter or sharper ones cannot mislead a search."""

import hashlib
from collections.abc import Sequence

from lexaudit.models.adapters.adjusted import Proxy
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.decision import Decision
from lexaudit.models.flags import FlagDecision
from lexaudit.models.options import ModelOptions


class LabelsAlone(Proxy):
    def __init__(self, inner: Classifier, decision: Decision) -> None:
        super().__init__(inner, ModelOptions())
        self._decision = decision

    def fingerprint(self) -> str:
        return hashlib.sha256(f"labels of {self.inner.fingerprint()}".encode()).hexdigest()

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        return list(map(self._hidden, self.inner.predict(inputs)))

    def _hidden(self, scores: Scores) -> Scores:
        answer = self._decision.answer(scores)
        if not isinstance(self._decision, FlagDecision):
            return Scores({}, answer.label)
        # Thresholds need scores, so each flag gets one of two, on its own side of the threshold.
        given = {
            flag.score_name: (flag.threshold + (flag.label in (answer.flags or ()))) / 2
            for flag in self._decision.flags
        }
        others = len(scores.probabilities) - len(given)
        rest = 0.0 if self.multi_label else max(0.0, 1 - sum(given.values())) / max(others, 1)
        return Scores({name: given.get(name, rest) for name in scores.probabilities})
