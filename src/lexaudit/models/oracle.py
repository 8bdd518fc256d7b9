"""The only way from an attack to a model: budgets, cache, batches and the count."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import islice

from lexaudit.core.errors import IncompleteError, InputError, LexauditError, first_line
from lexaudit.core.run_log import RunLog
from lexaudit.models.batching import like_lengths
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.decision import Answer, Decision

_FAILURES_IN_A_ROW = 10
_DRIFT_ALLOWED = 0.02


class BudgetError(RuntimeError):
    """A search asked for more than its budget."""


@dataclass(frozen=True, slots=True)
class Failure:
    """The model raised an error on this input."""

    message: str


@dataclass
class Budget:
    """Counts distinct inputs, cached or not, so that no result depends on the cache."""

    limit: int
    asked: set[str] = field(default_factory=set)

    @property
    def left(self) -> int:
        return self.limit - len(self.asked)


@dataclass(frozen=True, slots=True)
class Query:
    input: Input
    budget: Budget
    payer: str
    """Whose count grows if the model has not been sent this input before."""


Batch = list[tuple[str, Query]]
Reply = Answer | Failure


class Oracle:
    def __init__(self, model: Classifier, batch_size: int = 32, log: RunLog | None = None) -> None:
        self._model, self._batch_size, self._log = model, batch_size, log or RunLog()
        self._replies: dict[str, Reply] = {}
        self._decision = Decision()
        self._failures_in_a_row = 0
        self._has_answered = False
        self.paid: Counter[str] = Counter()
        """Inputs that the model was sent, by payer."""
        self.received = sum(self._log.entries("sent"))
        """Everything that the model was sent, repeats included."""
        for batch in self._log.entries("replies"):
            for key, payer, stated, detail in batch:
                failed = isinstance(detail, str)
                self._keep(key, payer, Failure(detail) if failed else Scores(detail, stated))

    def window(self, item: Input, field: int) -> tuple[int, int]:
        return self._model.window(item, field)

    def ask(
        self, queries: Sequence[Query], advance: Callable[[int], None] = lambda _: None
    ) -> list[Reply]:
        keys = [_key(query.input) for query in queries]
        new: dict[str, Query] = {}
        for key, query in zip(keys, queries, strict=True):
            if key not in query.budget.asked and query.budget.left < 1:
                raise BudgetError(f"the budget of {query.budget.limit} queries is spent")
            query.budget.asked.add(key)
            if key not in self._replies:
                new.setdefault(key, query)
        advance(len(queries) - len(new))
        waiting = list(new.items())
        sizes = [self._model.size(query.input) for _, query in waiting]
        batches = [[waiting[at] for at in batch] for batch in like_lengths(sizes, self._batch_size)]
        suspects: Batch = []
        failures: list[tuple[tuple[str, Query], Scores | Failure]] = []
        for batch, outcome in self._send(iter(batches)):
            if isinstance(outcome, Failure):
                suspects += batch
                if len(batch) == 1:
                    failures.append((suspects.pop(), outcome))
            else:
                self._record(list(zip(batch, outcome, strict=True)))
            advance(len(batch))
        # One by one, so that a bad input costs only its own row.
        for (entry,), outcome in self._send([entry] for entry in suspects):
            if isinstance(outcome, Failure):
                failures.append((entry, outcome))
            else:
                self._record([(entry, outcome[0])])
        # Kept only now: had the model died as a whole, a resumed run must ask again.
        if failures and self._has_answered:
            self._record(failures)
        failed = {key: one for (key, _), one in failures if isinstance(one, Failure)}
        return [failed.get(key) or self._replies[key] for key in keys]

    def still_answers_alike(self, inputs: Sequence[Input], count: int) -> bool:
        """Repeat a few logged queries, to notice a model that changed behind an unchanged name."""
        logged = ((_key(item), Query(item, Budget(0), "")) for item in inputs)
        answered = (entry for entry in logged if isinstance(self._replies.get(entry[0]), Answer))
        batch = list(islice(answered, count))
        for _, outcome in self._send(iter([batch] if batch else [])):
            if isinstance(outcome, Failure):
                raise IncompleteError(
                    f"{self._model.name} still fails ({outcome.message}); "
                    "mend it and run the same command to resume."
                )
            return all(
                _alike(self._replies[key], self._decision.answer(now))
                for (key, _), now in zip(batch, outcome, strict=True)
            )
        return True

    def _send(self, batches: Iterator[Batch]) -> Iterator[tuple[Batch, list[Scores] | Failure]]:
        retried = self._model.retried
        try:
            for batch, outcome in self._dispatch(batches):
                self._watch_health(batch, outcome)
                yield batch, outcome
        finally:
            if self._model.retried > retried:
                self._count(self._model.retried - retried)

    def _dispatch(self, batches: Iterator[Batch]) -> Iterator[tuple[Batch, list[Scores] | Failure]]:
        if self._model.concurrency == 1:
            for batch in batches:
                self._count(len(batch))
                yield batch, self._predict(batch)
            return
        pool = ThreadPoolExecutor(self._model.concurrency)
        flying: dict[Future[list[Scores] | Failure], Batch] = {}
        try:
            while True:
                for batch in islice(batches, self._model.concurrency - len(flying)):
                    self._count(len(batch))
                    flying[pool.submit(self._predict, batch)] = batch
                if not flying:
                    return
                for done in wait(flying, return_when=FIRST_COMPLETED).done:
                    yield flying.pop(done), done.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _predict(self, batch: Batch) -> list[Scores] | Failure:
        try:
            return self._model.predict([query.input for _, query in batch])
        except LexauditError:
            raise
        except Exception as error:
            return Failure(f"{type(error).__name__}: {first_line(error)}")

    def _watch_health(self, batch: Batch, outcome: list[Scores] | Failure) -> None:
        if not isinstance(outcome, Failure):
            self._failures_in_a_row = 0
        elif len(batch) == 1:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
                raise (IncompleteError if self._has_answered else InputError)(
                    f"{self._model.name} failed on {_FAILURES_IN_A_ROW} texts in a row "
                    f"({outcome.message}); mend it and run the same command again."
                )

    def _count(self, texts: int) -> None:
        # Logged before the call, so that a batch lost to a kill is still counted.
        self._log.append("sent", texts)
        self.received += texts

    def _record(self, replies: Sequence[tuple[tuple[str, Query], Scores | Failure]]) -> None:
        entries = [
            [key, query.payer, reply.stated, dict(reply.probabilities)]
            if isinstance(reply, Scores)
            else [key, query.payer, None, reply.message]
            for (key, query), reply in replies
        ]
        self._log.append("replies", entries)
        for (key, query), reply in replies:
            self._keep(key, query.payer, reply)

    def _keep(self, key: str, payer: str, reply: Scores | Failure) -> None:
        self._replies[key] = reply if isinstance(reply, Failure) else self._decision.answer(reply)
        self._has_answered |= isinstance(reply, Scores)
        self.paid[payer] += 1


def _key(item: Input) -> str:
    return hashlib.blake2b(json.dumps(item).encode(), digest_size=12).hexdigest()


def _alike(before: Reply, now: Answer) -> bool:
    return (
        isinstance(before, Answer)
        and before.label == now.label
        and all(
            abs(now.probabilities.get(label, 0.0) - value) <= _DRIFT_ALLOWED
            for label, value in before.probabilities.items()
        )
    )
