"""Reading and checking what a model returns."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.models.classifier import Scores
from lexaudit.models.errors import ModelError

_ROUNDING = 1e-3


@dataclass(frozen=True)
class AnswerReader:
    """Takes, for each text: a label, {label: score}, {"label", "score"} or a list of those, a list
    of scores in class order, or the score of the second of two classes.
    """

    name: str
    labels: Sequence[str] | None = None
    logits: bool = False

    def read(self, returned: Any, count: int) -> list[Scores]:
        items = _plain(returned)
        if not isinstance(items, list | tuple):
            raise self._unusable(f"a {type(items).__name__}, not a list with an answer a text")
        if len(items) != count:
            raise self._unusable(f"{len(items)} answers for {count} texts")
        return [self._answer(_plain(item)) for item in items]

    def _answer(self, item: Any) -> Scores:
        if item is None:
            raise ModelError("the model gave no answer")
        if isinstance(item, list | tuple) and len(item) == 1:
            return self._answer(_plain(item[0]))
        if isinstance(item, Mapping) and isinstance(_plain(item.get("label")), str | int):
            scores = next((item[key] for key in _SCORE_KEYS if key in item), None)
            if isinstance(scores, Mapping | list):
                # The stated label is the decision, even if a threshold made it the less likely.
                label, known = self._label(item["label"]), self._answer(scores).probabilities
                return Scores(known if label in known else {}, label)
            if scores is None:
                return Scores({}, self._label(item["label"]))
            # A lone logit says nothing about the probability.
            answer = self._scored([(item["label"], scores)])
            return Scores({}, self._label(item["label"])) if self.logits else answer
        if isinstance(item, str | int):
            return Scores({}, self._label(item))
        if isinstance(item, float):
            return self._numbered([0.0 if self.logits else 1 - item, item])
        if isinstance(item, Mapping) and item:
            return self._scored(list(item.items()))
        if isinstance(item, list | tuple) and item:
            if all(isinstance(one, Mapping) and {"label", "score"} <= one.keys() for one in item):
                # These come best first, which is no order of the classes.
                pairs = [(one["label"], one["score"]) for one in item]
                return self._scored(sorted(pairs, key=lambda pair: str(pair[0])))
            return self._numbered(item)
        raise self._unusable(f"a {type(item).__name__} that holds no label or scores")

    def _numbered(self, scores: Sequence[Any]) -> Scores:
        if self.labels and len(self.labels) != len(scores):
            raise InputError(
                f"{self.name} gives {len(scores)} scores, but {len(self.labels)} labels are named; "
                "give --labels one name a class."
            )
        names = self.labels or [str(number) for number in range(len(scores))]
        return self._scored(list(zip(names, scores, strict=True)))

    def _scored(self, pairs: Sequence[tuple[Any, Any]]) -> Scores:
        values = [_plain(score) for _, score in pairs]
        if not all(isinstance(value, int | float) for value in values):
            raise self._unusable("scores that are not numbers")
        if not all(math.isfinite(value) for value in values):
            raise ModelError("the model gave a score that is not a finite number")
        if self.logits:
            top = max(values)
            weights = [math.exp(value - top) for value in values]
            total = sum(weights)
            values = [weight / total for weight in weights]
        elif not all(-_ROUNDING <= value <= 1 + _ROUNDING for value in values):
            raise InputError(
                f"{self.name} gives scores outside 0 to 1; pass --logits if they are logits, or "
                "make it return probabilities."
            )
        scores = {
            self._label(label): min(max(float(value), 0.0), 1.0)
            for (label, _), value in zip(pairs, values, strict=True)
        }
        if len(scores) < len(pairs):
            raise self._unusable("the same label twice in one answer")
        if self.labels:
            scores = {label: scores[label] for label in self.labels if label in scores}
        return Scores(scores)

    def _label(self, given: Any) -> str:
        label = str(_plain(given))
        if not label.strip():
            raise ModelError("the model gave an empty label")
        if not self.labels or label in self.labels:
            return label
        for name in self.labels:
            if name.casefold() == label.strip().casefold():
                return name
        number = re.fullmatch(
            r"(?:LABEL_)?(\d{1,9})", {"False": "0", "True": "1"}.get(label, label)
        )
        if number and int(number[1]) < len(self.labels):
            return self.labels[int(number[1])]
        raise InputError(
            f"{self.name} answered '{label[:60]}', which is not among --labels "
            f"({', '.join(self.labels)}); name all of its classes, as it spells them."
        )

    def _unusable(self, what: str) -> InputError:
        return InputError(
            f"{self.name} returned {what}; for each text it must give a label or a "
            "{label: probability} dictionary."
        )


_SCORE_KEYS = ("probabilities", "scores", "score", "probability", "confidence")


def _plain(value: Any) -> Any:
    """NumPy's and PyTorch's values as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value
