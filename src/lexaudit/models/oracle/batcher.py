"""Queries into batches, and what to make of a batch that fails."""

from collections import deque
from collections.abc import Callable, Iterator

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.progress import say
from lexaudit.models.classifier import Scores
from lexaudit.models.oracle.cache import OutputCache
from lexaudit.models.oracle.queries import Failure, Query
from lexaudit.models.oracle.sender import Batch, Sender

_FAILURES_BETWEEN_CHECKS = 4


class Batcher:
    """Fills the cache. It tells a refused input from too large a batch, and from a dead model."""

    def __init__(self, sender: Sender, cache: OutputCache, batch_size: int) -> None:
        self._sender, self._cache, self._model = sender, cache, sender.model
        self._batch_size = 1 if sender.model.prompted else batch_size
        self.worked: Query | None = None
        """One query that the model has answered."""
        self._most_answered = (0, 0)
        """The most inputs, and the greatest total size, of any batch that was answered."""

    def fetch(self, queries: Batch, advance: Callable[[int], None]) -> dict[str, Failure]:
        """Cache the outputs, in batches of like lengths, and give the failures by key."""
        sizes = {query.key: self._model.size(query.input) for query in queries}
        queries = sorted(queries, key=lambda query: sizes[query.key])
        # Should the shortest inputs be the ones that fail, these show that the model works.
        spares = queries[len(queries) // 2 :][:1] + queries[-1:]
        waiting, refused = deque(queries), deque[tuple[Batch, Failure]]()
        failed, unchecked = dict[str, Failure](), list[tuple[Query, Failure]]()

        def batches() -> Iterator[Batch]:
            while waiting and not refused:
                yield [waiting.popleft() for _ in range(min(self._batch_size, len(waiting)))]

        def bulk(batch: Batch) -> tuple[int, int]:
            return len(batch), sum(sizes[query.key] for query in batch)

        while waiting:
            for batch, outcome in self._sender.send(batches()):
                if isinstance(outcome, Failure):
                    refused.append((batch, outcome))
                else:
                    self._keep(batch, outcome)
                    (count, size), (most, greatest) = bulk(batch), self._most_answered
                    self._most_answered = max(count, most), max(size, greatest)
                advance(len(batch))
            while refused:
                batch, failure = refused.popleft()
                alone = self._sender.send([query] for query in batch)
                for (query,), outcome in alone if len(batch) > 1 else [(batch, failure)]:
                    if not isinstance(outcome, Failure):
                        self._keep([query], outcome)
                        continue
                    failed[query.key] = outcome
                    unchecked.append((query, outcome))
                    if len(unchecked) == _FAILURES_BETWEEN_CHECKS:
                        self._keep_if_alive(unchecked, spares)
                if not any(query.key in failed for query in batch):
                    self._learn_limit(*bulk(batch), failure)
        if unchecked and self._has_answered():
            self._keep_if_alive(unchecked, spares)
        return failed

    def _keep(self, batch: Batch, outputs: list[Scores]) -> None:
        self._cache.add(list(zip(batch, outputs, strict=True)))
        self.worked = batch[-1]

    def _has_answered(self) -> bool:
        return any(isinstance(output, Scores) for output in self._cache.outputs.values())

    def _learn_limit(self, count: int, size: int, failure: Failure) -> None:
        """A batch failed, but none of its inputs. Unless as large a one passed, it was too big."""
        most, greatest = self._most_answered
        if (count > most or size > greatest) and count // 2 < self._batch_size:
            self._batch_size = count // 2
            say(
                f"{self._model.name} failed on {count} texts at once ({failure.message}); "
                f"sending at most {self._batch_size}."
            )

    def _keep_if_alive(self, failures: list[tuple[Query, Failure]], spares: Batch) -> None:
        """Log failures only if the model still works, or a resumed run would not ask again."""
        for probe in [self.worked] * 2 if self.worked else spares:
            ((_, outcome),) = self._sender.send([[probe]])
            if not isinstance(outcome, Failure):
                self.worked = probe
                self._cache.add(failures)
                failures.clear()
                return
        last = failures[-1][1]
        raise (IncompleteError if self._has_answered() or last.may_pass else InputError)(
            f"{self._model.name} fails on every text"
            f"{', even one that it answered before' if self.worked else ' that was tried'} "
            f"({last.message}); mend it and run the same command again."
        )
