"""A fitted scikit-learn pipeline as the model."""

import hashlib
from collections.abc import Callable, Sequence
from pickle import PicklingError
from typing import Any

import numpy as np

from lexaudit.core.errors import InputError
from lexaudit.models.adapters.answers import AnswerReader
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.errors import models_own_code


class ScikitClassifier(Classifier):
    labels: tuple[str, ...]

    def __init__(self, estimator: Any) -> None:
        self.name = f"scikit-learn {type(estimator).__name__}"
        if not hasattr(estimator, "classes_"):
            raise InputError(f"The {self.name} is not a fitted classifier; call its fit first.")
        final = estimator[-1] if hasattr(estimator, "steps") else estimator
        if getattr(final, "multilabel_", False) or any(map(np.ndim, estimator.classes_)):
            raise InputError(
                f"The {self.name} gives a text several labels, and so chooses no class; wrap it in "
                "a function that does."
            )
        self.labels = tuple(map(str, estimator.classes_))
        self._estimator = estimator

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        final = getattr(self._estimator, "best_estimator_", self._estimator)
        features, transformed = list(inputs), False
        while len(getattr(final, "steps", ())) > 1:
            features, final, transformed = _call(final[:-1].transform, features), final[-1], True
        scored = self._scores(final, features, len(inputs)) if transformed else None
        if not transformed and "Threshold" not in type(final).__name__:
            # Asking for decisions too would pass each text through the model twice.
            scored = self._scores(final, features, len(inputs))
            if scored:
                return scored
        # The decision is what counts, and a threshold or a vote can part it from the top score.
        return [
            Scores(scored[position].probabilities if scored else {}, str(decision))
            for position, decision in enumerate(_call(final.predict, features))
        ]

    def _scores(self, final: Any, features: Any, count: int) -> list[Scores] | None:
        if hasattr(final, "predict_proba"):
            reader = AnswerReader(self.name, self.labels)
            return reader.read(_call(final.predict_proba, features), count)
        by_pairs = getattr(final, "decision_function_shape", None) == "ovo"
        if hasattr(final, "decision_function") and not by_pairs:
            reader = AnswerReader(self.name, self.labels, logits=True)
            return reader.read(_call(final.decision_function, features), count)
        return None

    def fingerprint(self) -> str | None:
        import joblib

        try:
            return hashlib.sha256(joblib.hash(self._estimator, "sha1").encode()).hexdigest()
        except (PicklingError, TypeError, AttributeError):
            return None


def _call(method: Callable[[Any], Any], features: Any) -> Any:
    with models_own_code():
        return method(features)
