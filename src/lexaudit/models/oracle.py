"""The only way from an attack to a model: budgets, cache, batches and the count."""

import hashlib
import json
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import islice

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.progress import say
from lexaudit.core.run_log import RunLog
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.errors import ModelError, ServerError

CHECKS = "checks"
_FAILURES_BETWEEN_CHECKS = 4
_DRIFT_ALLOWED = 0.02


class BudgetError(RuntimeError):
    """A search asked for more than its budget."""


@dataclass(frozen=True, slots=True)
class Failure:
    """The model raised an error on this input, or replied with no answer."""

    message: str
    may_pass: bool = field(default=False, compare=False)
    replied: bool = False
    """If so, the model works: it refused, was filtered, or named no single label."""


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
    turn: str = ""
    """An input is sent again under each new turn."""


Batch = list[tuple[str, Query]]
Reply = Answer | Failure


class Oracle:
    """A model behind a cache, budgets and a count of all that it is sent."""

    def __init__(self, model: Classifier, batch_size: int = 32, log: RunLog | None = None) -> None:
        self._model, self._batch_size, self._log = model, batch_size, log or RunLog()
        if model.prompted:
            self._batch_size = 1
        self._replies: dict[str, Reply] = {}
        self._decision = Decision()
        self._worked: Batch = []
        """One input that the model has answered, to tell a dead model from refused inputs."""
        self._most_answered = (0, 0)
        """The most inputs, and the greatest total size, of any batch that was answered."""
        self._has_answered = False
        self._retried, self._tokens_before = model.retried, model.tokens_used
        self.tokens = [
            sum(column) for column in zip((0, 0), *self._log.entries("tokens"), strict=True)
        ]
        """How many a chat model has reported reading and writing."""
        self.unanswered = 0
        """Replies that were no answer."""
        self.paid: Counter[str] = Counter()
        """Inputs that the model was sent, by payer."""
        self.received = sum(self._log.entries("sent"))
        """Everything that the model was sent, repeats included."""
        for batch in self._log.entries("replies"):
            for key, payer, stated, detail, *why in batch:
                failed = isinstance(detail, str)
                self._keep(key, payer, Failure(detail) if failed else Scores(detail, stated, *why))

    def decide_by(self, decision: Decision) -> None:
        """Read all answers so, past ones too. Until then, the likeliest class is chosen."""
        self._decision = decision
        for key, reply in self._replies.items():
            if isinstance(reply, Answer):
                self._replies[key] = decision.answer(Scores(reply.probabilities, reply.label))

    def check(self, inputs: Sequence[Input], turn: str) -> list[Reply]:
        """Ask afresh, to test the model rather than to search, and so outside any row's budget."""
        return self.ask([Query(item, Budget(1), CHECKS, turn) for item in inputs])

    def ask(
        self, queries: Sequence[Query], advance: Callable[[int], None] = lambda _: None
    ) -> list[Reply]:
        keys = [_key(query.input, query.turn) for query in queries]
        new: dict[str, Query] = {}
        for key, query in zip(keys, queries, strict=True):
            if key not in query.budget.asked and query.budget.left < 1:
                raise BudgetError(f"the budget of {query.budget.limit} queries is spent")
            query.budget.asked.add(key)
            if key not in self._replies:
                new.setdefault(key, query)
            elif isinstance(self._replies[key], Answer):
                self._worked = [(key, query)]
        advance(len(queries) - len(new))
        failed = self._ask_model(list(new.items()), advance)
        return [failed.get(key) or self._replies[key] for key in keys]

    def _ask_model(self, entries: Batch, advance: Callable[[int], None]) -> dict[str, Failure]:
        """Keep the replies, in batches of like lengths, and give the failures."""
        sizes = {key: self._model.size(query.input) for key, query in entries}
        entries = sorted(entries, key=lambda entry: sizes[entry[0]])
        waiting, failed = deque(entries), dict[str, Failure]()
        refused: list[tuple[Batch, Failure]] = []
        # Should the shortest inputs be the ones that fail, these show that the model works.
        spares = [entries[len(entries) // 2 :][:1], entries[-1:]]

        def batches() -> Iterator[Batch]:
            while waiting and not refused:
                yield [waiting.popleft() for _ in range(min(self._batch_size, len(waiting)))]

        def bulk(batch: Batch) -> tuple[int, int]:
            return len(batch), sum(sizes[key] for key, _ in batch)

        unchecked: list[tuple[tuple[str, Query], Failure]] = []
        while waiting:
            for batch, outcome in self._send(batches()):
                if isinstance(outcome, Failure):
                    refused.append((batch, outcome))
                else:
                    self._record(list(zip(batch, outcome, strict=True)))
                    (count, size), (most, greatest) = bulk(batch), self._most_answered
                    self._most_answered = max(count, most), max(size, greatest)
                advance(len(batch))
            while refused:
                batch, failure = refused.pop(0)
                for entry, alone in self._one_by_one(batch, failure):
                    failed[entry[0]] = alone
                    unchecked.append((entry, alone))
                    if len(unchecked) == _FAILURES_BETWEEN_CHECKS:
                        self._keep_if_alive(unchecked, spares)
                if not any(key in failed for key, _ in batch):
                    self._learn_limit(*bulk(batch), failure)
        if unchecked and self._has_answered:
            self._keep_if_alive(unchecked, spares)
        return failed

    def _one_by_one(
        self, batch: Batch, failure: Failure
    ) -> Iterator[tuple[tuple[str, Query], Failure]]:
        """The inputs of a failed batch that fail alone too. The others' answers are kept."""
        if len(batch) == 1:
            yield batch[0], failure
            return
        for (entry,), outcome in self._send([entry] for entry in batch):
            if isinstance(outcome, Failure):
                yield entry, outcome
            else:
                self._record([(entry, outcome[0])])

    def _learn_limit(self, count: int, size: int, failure: Failure) -> None:
        """A batch failed, but none of its inputs. Unless as large a one passed, it was too big."""
        most, greatest = self._most_answered
        if (count > most or size > greatest) and count // 2 < self._batch_size:
            self._batch_size = count // 2
            say(
                f"{self._model.name} failed on {count} texts at once ({failure.message}); "
                f"sending at most {self._batch_size}."
            )

    def _keep_if_alive(
        self, failures: list[tuple[tuple[str, Query], Failure]], spares: list[Batch]
    ) -> None:
        """Log failures only if the model still works, or a resumed run would not ask again."""
        for probe in [self._worked] * 2 if self._worked else spares:
            ((_, outcome),) = self._send(iter([probe]))
            if not isinstance(outcome, Failure):
                self._worked = probe
                self._record(failures)
                failures.clear()
                return
        last = failures[-1][1]
        raise (IncompleteError if self._has_answered or last.may_pass else InputError)(
            f"{self._model.name} fails on every text"
            f"{', even one that it answered before' if self._worked else ' that was tried'} "
            f"({last.message}); mend it and run the same command again."
        )

    def still_answers_alike(self, inputs: Sequence[Input], count: int) -> bool:
        """Repeat a few logged queries, to notice a model that changed behind an unchanged name."""
        logged = ((_key(item), Query(item, Budget(0), "")) for item in inputs)
        answered = (entry for entry in logged if isinstance(self._replies.get(entry[0]), Answer))
        batch = list(islice(answered, count))
        alike = []
        for sent, outcome in self._send(iter([batch] if batch else [])):
            if isinstance(outcome, Failure):
                raise IncompleteError(
                    f"{self._model.name} still fails ({outcome.message}); "
                    "mend it and run the same command to resume."
                )
            drift = 1.0 if self._model.prompted else _DRIFT_ALLOWED
            alike += [
                _alike(self._replies[key], self._read(now), drift)
                for (key, _), now in zip(sent, outcome, strict=True)
            ]
        # A chat model's odd stray answer is no sign that it has changed.
        return all(alike) or (self._model.prompted and 2 * sum(alike) > len(alike))

    def _send(self, batches: Iterator[Batch]) -> Iterator[tuple[Batch, list[Scores] | Failure]]:
        try:
            yield from self._dispatch(batches)
        finally:
            if new := self._model.retried - self._retried:
                self._retried += new
                self._count(new)
            if (now := self._model.tokens_used) != self._tokens_before:
                used = [
                    after - before for after, before in zip(now, self._tokens_before, strict=True)
                ]
                self._log.append("tokens", used)
                self.tokens = [sum(both) for both in zip(self.tokens, used, strict=True)]
                self._tokens_before = now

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
        except ModelError as error:
            return Failure(str(error), isinstance(error, ServerError))

    def _count(self, texts: int) -> None:
        # Logged before the call, so that a batch lost to a kill is still counted.
        self._log.append("sent", texts)
        self.received += texts

    def _record(self, replies: Sequence[tuple[tuple[str, Query], Scores | Failure]]) -> None:
        entries = [
            [key, query.payer, reply.stated, dict(reply.probabilities)]
            + [reply.unanswered] * bool(reply.unanswered)
            if isinstance(reply, Scores)
            else [key, query.payer, None, reply.message]
            for (key, query), reply in replies
        ]
        self._log.append("replies", entries)
        for (key, query), reply in replies:
            self._keep(key, query.payer, reply)
            if isinstance(reply, Scores):
                self._worked = [(key, query)]

    def _keep(self, key: str, payer: str, reply: Scores | Failure) -> None:
        self._replies[key] = self._read(reply)
        self.unanswered += isinstance(reply, Scores) and bool(reply.unanswered)
        self._has_answered |= isinstance(reply, Scores)
        self.paid[payer] += 1

    def _read(self, reply: Scores | Failure) -> Reply:
        if isinstance(reply, Failure):
            return reply
        if reply.unanswered:
            return Failure(reply.unanswered, replied=True)
        return self._decision.answer(reply)


def _key(item: Input, turn: str = "") -> str:
    return hashlib.blake2b((json.dumps(item) + turn).encode(), digest_size=12).hexdigest()


def _alike(before: Reply, now: Reply, drift: float) -> bool:
    return (
        isinstance(before, Answer)
        and isinstance(now, Answer)
        and before.label == now.label
        and all(
            abs(now.probabilities.get(label, 0.0) - value) <= drift
            for label, value in before.probabilities.items()
        )
    )
