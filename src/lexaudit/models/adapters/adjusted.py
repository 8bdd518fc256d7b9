"""Proxies: classifiers that stand in front of another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.options import ModelOptions
from lexaudit.models.pace import Paced


class Proxy(Paced):
    """A classifier that stands for `inner`, under the user's rate limit."""

    def __init__(self, inner: Classifier, options: ModelOptions) -> None:
        super().__init__(options.rate_limit)
        self.inner = inner
        self.name, self.labels, self.teacher = inner.name, inner.labels, inner.teacher
        self.concurrency, self.revision, self.top_k = inner.concurrency, inner.revision, inner.top_k
        self.multi_label, self.flag_at = inner.multi_label, options.thresholds or inner.flag_at
        self.task, self.reranks, self.tells_window = inner.task, inner.reranks, inner.tells_window
        self.hash_covers_weights, self.documents = inner.hash_covers_weights, inner.documents

    def fingerprint(self) -> str | None:
        return self.inner.fingerprint()

    def network_hash(self) -> str | None:
        return self.inner.network_hash()

    def tokens(self, item: Input) -> Any:
        return self.inner.tokens(item)

    def size(self, item: Input) -> int:
        return self.inner.size(item)

    def window(self, item: Input, field: int = 0) -> tuple[int, int]:
        return self.inner.window(item, field)

    def close(self) -> None:
        super().close()
        self.inner.close()


def unwrapped(model: Classifier) -> Classifier:
    """Without the user's names and thresholds, and on this machine."""
    return unwrapped(model.inner) if isinstance(model, Proxy) else model


class Adjusted(Proxy):
    """A model under the user's names for its classes, and the user's thresholds."""

    def __init__(self, inner: Classifier, options: ModelOptions) -> None:
        super().__init__(inner, options)
        self._names: dict[str, str] = {}
        if options.labels:
            self.labels = tuple(options.labels)
        if inner.labels and self.labels and (len(inner.labels), len(self.labels)) == (1, 2):
            # One logit is the score of the second of two classes.
            self._names = {inner.labels[0]: self.labels[1]}
        elif inner.labels and self.labels:
            if len(inner.labels) != len(self.labels):
                raise InputError(
                    f"{self.name} has {len(inner.labels)} classes, but --labels names "
                    f"{len(self.labels)}; give one name a class."
                )
            own = {label.casefold(): label for label in inner.labels}
            # Its own names in another order or case are the same classes, never a swap.
            same = own.keys() == {label.casefold() for label in self.labels}
            order = [own[label.casefold()] for label in self.labels] if same else inner.labels
            self._names = dict(zip(order, self.labels, strict=True))

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        self.take_turn(inputs)
        answers = self.inner.predict(inputs)
        self.retried = self.inner.retried
        name = self._names.get
        return [
            replace(
                answer,
                probabilities={name(own, own): p for own, p in answer.probabilities.items()},
                stated=answer.stated and name(answer.stated, answer.stated),
            )
            for answer in answers
        ]
