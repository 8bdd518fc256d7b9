"""Reading and checking what a model returns."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.data.labels import means_unflagged
from lexaudit.models.classifier import Scores
from lexaudit.models.errors import ModelError
from lexaudit.models.options import ModelOptions
from lexaudit.models.outputs.found import FoundReader

_ROUNDING = 1e-3
# Scores are often rounded to two places, or computed in 16 bits.
_SLACK, _SLACK_A_CLASS = 0.02, 0.005
_LEAST_TOP_SCORE = 0.01
_ANSWERS_TO_SEE_A_CLASS = 20


class AnswerReader:
    """A reader of what a model returns, which without thresholds must be a choice among classes.

    Takes, for each text: a label, {label: score}, {"label", "score"} or a list of those, a list
    of scores in class order, or the score of the second of two classes.
    """

    def __init__(
        self,
        name: str,
        labels: Sequence[str] | None = None,
        logits: bool = False,
        quote: Callable[[str], str] = str,
        options: ModelOptions | None = None,
    ) -> None:
        """A reader for one model. `quote` makes its words safe to repeat in an error."""
        self.name, self.labels, self.logits, self._quote = name, labels, logits, quote
        self._flags = bool(options and options.thresholds)
        self._multi_label = options.multi_label if options else None
        self._unnamed = False
        """Whether it gives one bare score, which is the flag's whatever the classes are called."""
        self._named: set[str] = set()
        self._answers_read = 0
        self._found = FoundReader(name, options.asked_task if options else None)

    def read(self, returned: Any, count: int) -> list[Scores]:
        items = _plain(returned)
        if not isinstance(items, list | tuple):
            raise self._unusable(f"a {type(items).__name__}, not a list with an answer a text")
        if len(items) != count:
            raise self._unusable(f"{len(items)} answers for {count} texts")
        if (found := self._found.read(items)) is not None:
            return found
        answers = [self._answer(_plain(item)) for item in items]
        if self._flags:
            return list(map(self._completed, answers))
        for answer in answers:
            self._named.update(answer.probabilities or filter(None, [answer.stated]))
        self._answers_read += count
        return list(map(self._chosen, answers))

    def _completed(self, answer: Scores) -> Scores:
        """Of two named classes, the top one's score tells the other's."""
        if len(self.labels or ()) != 2 or len(answer.probabilities) != 1 or self._multi_label:
            return answer
        ((label, score),), (first, second) = answer.probabilities.items(), self.labels or ()
        if self._unnamed:
            return answer
        if label == second:
            return Scores({first: 1 - score, second: score})
        # Below one half it was not the top one, but a lone logit under the name LABEL_0.
        return Scores({first: score, second: 1 - score}) if score >= 0.5 else answer

    def _chosen(self, answer: Scores) -> Scores:
        """The answer, if its scores are those of all classes, or of the top ones, in one choice."""
        values = list(answer.probabilities.values())
        if not values:
            return answer
        left, slack = 1 - sum(values), max(_SLACK, _SLACK_A_CLASS * sum(map(bool, values)))
        if self.labels:
            # No class that is left out can hold more than the least of the top ones.
            room = (len(self.labels) - len(values)) * (min(values) + _SLACK_A_CLASS)
            fits = left <= room + slack
        else:
            # Most of the probability cannot lie with classes that the model never chooses.
            no_others = self._answers_read >= _ANSWERS_TO_SEE_A_CLASS and self._named.issubset(
                answer.probabilities
            )
            fits = max(values) >= _LEAST_TOP_SCORE and not (no_others and left > 0.5 + slack)
        if fits and left >= -slack:
            return answer
        if answer.stated:
            return Scores({}, answer.stated)
        if len(values) > 1:
            raise self._independent(values, self._if_only_the_top if left > 0 else "")
        raise InputError(
            f"{self.name} gives one label with the score {values[0]:.2g}, too low for a class that "
            "was chosen, as a model with one logit or independent scores does; give the "
            f"score at which it flags a text, as in --flag-at 0.5.{self._if_only_the_top}"
        )

    def _independent(self, values: Sequence[float], hint: str = "") -> InputError:
        return InputError(
            f"{self.name} gives scores that add up to {sum(values):.2f}, not 1, so they are "
            "independent (sigmoid) scores and no choice among classes; give the score at which "
            f"it flags a text, as in --flag-at 0.5, or pass --logits if they are logits.{hint} If "
            "they are a search model's similarities or vectors, return the ranked ids instead."
        )

    @property
    def _if_only_the_top(self) -> str:
        return "" if self.labels else " If it gives only its top classes, name all with --labels."

    def _answer(self, item: Any, whole: bool = True) -> Scores:
        if item is None:
            raise ModelError("the model gave no answer")
        if isinstance(item, list | tuple) and len(item) == 1:
            return self._answer(_plain(item[0]), whole)
        if isinstance(item, Mapping) and isinstance(scores := item.get("category_scores"), Mapping):
            # A moderation result, which may leave a category unscored.
            return self._answer({name: one for name, one in scores.items() if one is not None})
        if isinstance(item, Mapping) and isinstance(_plain(item.get("label")), str | int):
            scores = next((item[key] for key in _SCORE_KEYS if key in item), None)
            if isinstance(scores, Mapping | list) and self._flags:
                return self._answer(scores)
            if isinstance(scores, Mapping | list):
                # The stated label is the decision, even if a threshold made it the less likely.
                label = self._label(item["label"])
                known = self._answer(scores, whole=False).probabilities
                return Scores(known if label in known else {}, label)
            if scores is None:
                return Scores({}, self._label(item["label"]))
            return self._scored([(item["label"], scores)])
        if self._flags and isinstance(item, int | float):
            self._unnamed = True
            return self._scored([(self.labels[-1] if self.labels else 0, item)])
        if isinstance(item, str | int):
            return Scores({}, self._label(item))
        if isinstance(item, float):
            return self._numbered([0.0 if self.logits else 1 - item, item])
        if isinstance(item, Mapping) and item:
            if self.logits and len(item) == 1 and not self._flags:
                raise InputError(
                    f"{self.name} returned one named logit; give the probability at which it "
                    "flags a text, as in --flag-at 0.5."
                )
            return self._scored(list(item.items()))
        if isinstance(item, list | tuple) and item:
            if all(isinstance(one, Mapping) and {"label", "score"} <= one.keys() for one in item):
                # These come best first, which is no order of the classes.
                pairs = [(one["label"], one["score"]) for one in item]
                return self._scored(sorted(pairs, key=lambda pair: str(pair[0])))
            answer = self._numbered(item)
            # Only named scores can be the top ones.
            values = list(answer.probabilities.values())
            if (
                whole
                and not self._flags
                and 1 - sum(values) > max(_SLACK, _SLACK_A_CLASS * len(values))
            ):
                raise self._independent(values)
            return answer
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
        if self.logits and self._flags and self._stand_alone([label for label, _ in pairs]):
            values = [(1 + math.tanh(value / 2)) / 2 for value in values]
        elif self.logits and len(pairs) == 1:
            # A lone logit says nothing about the probability.
            return Scores({}, self._label(pairs[0][0]))
        elif self.logits:
            top = max(values)
            weights = [math.exp(value - top) for value in values]
            total = sum(weights)
            values = [weight / total for weight in weights]
        elif not all(-_ROUNDING <= value <= 1 + _ROUNDING for value in values):
            raise InputError(
                f"{self.name} gives scores outside 0 to 1; pass --logits if they are logits, or "
                "make it return probabilities. If they are a search model's similarities or "
                "vectors, return the ranked ids instead."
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

    def _stand_alone(self, labels: Sequence[Any]) -> bool:
        """Whether each logit is read through a sigmoid, rather than all through a softmax."""
        if len(labels) == 1 or self._multi_label is not None:
            return len(labels) == 1 or bool(self._multi_label)
        if len(labels) == 2 and sum(means_unflagged(self._label(one)) for one in labels) == 1:
            return False
        raise InputError(
            f"{self.name} gives {len(labels)} logits, which can be read in two ways; pass "
            "--multi-label if each has its own sigmoid, or --single-label if they share a softmax."
        )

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
            f"{self.name} answered '{self._quote(label)[:60]}', which is not among --labels "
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
