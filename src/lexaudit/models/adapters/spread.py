"""A model that runs on Ray workers, while the oracle and its budgets stay on this machine."""

from collections.abc import Callable, Sequence
from functools import partial

from lexaudit.cluster.workers import Workers
from lexaudit.core.errors import InputError
from lexaudit.models.adapters.adjusted import Proxy
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.options import ModelOptions


class SpreadClassifier(Proxy):
    def __init__(
        self, twin: Classifier, load: Callable[[], Classifier], options: ModelOptions, named: bool
    ) -> None:
        """A proxy of `twin`, which only measures texts, so that batches are one machine's.

        Workers find a `named` model by themselves, so each must show that it found the same one.
        """
        super().__init__(twin, options)
        self._workers = Workers(
            partial(_start, load, twin.fingerprint() if named else None),
            options.ray,
            count=options.concurrency,
            gpu=options.device != "cpu",
            on_send=self.take_turn,
        ).__enter__()
        self.concurrency = self._workers.count

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        return self._workers.call(list(inputs))

    def close(self) -> None:
        super().close()
        self._workers.__exit__()


def _start(
    load: Callable[[], Classifier], expected: str | None
) -> Callable[[Sequence[Input]], list[Scores]]:
    classifier = load()
    if expected is not None and classifier.fingerprint() != expected:
        raise InputError(
            f"{classifier.name} differs from this machine's copy; put the same model on every node."
        )
    return classifier.predict
