"""A fitted scikit-learn pipeline as the model."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pickle import PicklingError
from typing import Any

import numpy as np
from joblib.hashing import NumpyHasher
from scipy.sparse import issparse

from lexaudit.core.errors import InputError
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.errors import models_own_code
from lexaudit.models.options import USUAL_THRESHOLDS, ModelOptions
from lexaudit.models.outputs.answers import AnswerReader


class ScikitClassifier(Classifier):
    labels: tuple[str, ...]

    def __init__(self, estimator: Any, options: ModelOptions) -> None:
        self.name = f"scikit-learn {type(estimator).__name__}"
        if not hasattr(estimator, "classes_"):
            raise InputError(f"The {self.name} is not a fitted classifier; call its fit first.")
        final = estimator[-1] if hasattr(estimator, "steps") else estimator
        final = getattr(final, "best_estimator_", final)
        columns = any(map(np.ndim, estimator.classes_))
        if columns and any(set(one) - {0, 1} for one in map(np.ravel, estimator.classes_)):
            raise InputError(
                f"The {self.name} has several outputs that are not each 0 or 1; wrap it in a "
                "function that gives one of them."
            )
        binarizer = getattr(final, "_label_binarizer", None)
        self.multi_label = (
            columns
            or bool(getattr(final, "multilabel_", False))
            or str(getattr(binarizer, "y_type_", "")).startswith("multilabel")
        )
        self.flag_at = options.thresholds or (USUAL_THRESHOLDS if self.multi_label else {})
        classes = range(len(estimator.classes_)) if columns else estimator.classes_
        self.labels = tuple(map(str, classes))
        self._estimator = estimator
        self._options = replace(options, multi_label=self.multi_label)

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        final = getattr(self._estimator, "best_estimator_", self._estimator)
        features, transformed = list(inputs), False
        while len(getattr(final, "steps", ())) > 1:
            features, final, transformed = _call(final[:-1].transform, features), final[-1], True
        if self.flag_at:
            if scored := self._scores(final, features, len(inputs)):
                return scored
            raise InputError(f"The {self.name} gives no scores to flag by; choose one that does.")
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
            reader = AnswerReader(self.name, self.labels, options=self._options)
            scores = _call(final.predict_proba, features)
            if self.multi_label and isinstance(scores, list):
                # A table for each label, with a column for each of the values seen in training.
                seen = zip(scores, final.classes_, strict=True)
                scores = np.column_stack([table @ np.asarray(values) for table, values in seen])
            return reader.read(scores, count)
        by_pairs = getattr(final, "decision_function_shape", None) == "ovo"
        if hasattr(final, "decision_function") and not by_pairs:
            reader = AnswerReader(self.name, self.labels, logits=True, options=self._options)
            return reader.read(_call(final.decision_function, features), count)
        return None

    def fingerprint(self) -> str | None:
        try:
            return hashlib.sha256(_Hasher("sha1").hash(self._estimator).encode()).hexdigest()
        except (PicklingError, TypeError, AttributeError, RecursionError):
            return None


class _Hasher(NumpyHasher):
    """joblib's hash of an estimator, less what changes when it is only used."""

    def memoize(self, obj: Any) -> None:
        """Equal parts hash alike, whether or not they are one object."""

    def save(self, obj: Any) -> None:
        if isinstance(obj, dict) and "_stop_words_id" in obj:
            obj = {key: value for key, value in obj.items() if key != "_stop_words_id"}
        elif isinstance(obj, np.ndarray) and not obj.dtype.hasobject:
            # joblib would hash how it lies in memory too, which saving and loading changes.
            obj = obj.dtype.str, obj.shape, hashlib.sha256(obj.tobytes()).digest()
        elif issparse(obj):
            rows = obj.tocsr().sorted_indices()
            obj = rows.shape, rows.data, rows.indices, rows.indptr
        elif type(obj).__name__ in ("KDTree", "BallTree"):
            obj = np.asarray(obj.data)
        super().save(obj)


def _call(method: Callable[[Any], Any], features: Any) -> Any:
    with models_own_code():
        return method(features)
