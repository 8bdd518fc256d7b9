"""A model that runs on Ray workers, while the oracle and its budgets stay on this machine."""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil
from typing import Any

from lexaudit.cluster.workers import Workers
from lexaudit.core.errors import InputError
from lexaudit.models.adapters.adjusted import Proxy
from lexaudit.models.classifier import Classifier, Input, Scores, Work
from lexaudit.models.options import ModelOptions

# Fewer cost more to send than to work on.
_FEWEST_ITEMS = 4

_Job = tuple[Work | None, list[Any]]
"""A helper's work and its items, or no work and texts for the model."""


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
            on_send=self._pace,
        ).__enter__()
        self.concurrency = self._workers.count

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        return self._workers.call((None, list(inputs)))

    def spread(self, work: Work, items: Sequence[Any]) -> list[Any]:
        size = max(ceil(len(items) / self._workers.count), _FEWEST_ITEMS)
        jobs = ((work, list(items[at : at + size])) for at in range(0, len(items), size))
        return [result for results in self._workers.map(jobs) for result in results]

    def _pace(self, job: _Job, again: bool) -> None:
        if job[0] is None:
            self.take_turn(job[1], again)

    def close(self) -> None:
        super().close()
        self._workers.__exit__()


def _start(load: Callable[[], Classifier], expected: str | None) -> Callable[[_Job], list[Any]]:
    classifier = load()
    if expected is not None and classifier.fingerprint() != expected:
        raise InputError(
            f"{classifier.name} differs from this machine's copy; put the same model on every node."
        )
    return lambda job: (job[0] or classifier.predict)(job[1])
