"""A fitted scikit-learn pipeline as the model."""

import hashlib
from collections.abc import Sequence
from pickle import PicklingError
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.models.answers import AnswerReader
from lexaudit.models.classifier import Answer, Classifier, Input


class ScikitClassifier(Classifier):
    labels: tuple[str, ...]

    def __init__(self, estimator: Any) -> None:
        self.name = f"scikit-learn {type(estimator).__name__}"
        if not hasattr(estimator, "classes_"):
            raise InputError(f"The {self.name} is not a fitted classifier; call its fit first.")
        self.labels = tuple(map(str, estimator.classes_))
        self._estimator = estimator

    def predict(self, inputs: Sequence[Input]) -> list[Answer]:
        estimator, texts = self._estimator, list(inputs)
        final = getattr(estimator, "best_estimator_", estimator)
        final = final.steps[-1][1] if hasattr(final, "steps") else final
        if getattr(final, "probability", False) is True or _sets_threshold(final):
            # Their decision need not be their likeliest class, and the decision is what counts.
            decisions = [str(label) for label in estimator.predict(texts)]
            return [Answer(label, {}) for label in decisions]
        for method, logits in (("predict_proba", False), ("decision_function", True)):
            if hasattr(estimator, method):
                reader = AnswerReader(self.name, self.labels, logits)
                return reader.read(getattr(estimator, method)(texts), len(texts))
        return [Answer(str(label), {}) for label in estimator.predict(texts)]

    def fingerprint(self) -> str | None:
        import joblib

        try:
            return hashlib.sha256(joblib.hash(self._estimator, "sha1").encode()).hexdigest()
        except (PicklingError, TypeError, AttributeError):
            return None


def _sets_threshold(estimator: Any) -> bool:
    return "Threshold" in type(estimator).__name__
