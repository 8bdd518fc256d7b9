"""Calls of the model, several at once where it allows that, and the count of all that is sent."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from lexaudit.core.run_log import RunLog
from lexaudit.models.classifier import Classifier, Scores
from lexaudit.models.errors import ModelError, ServerError
from lexaudit.models.oracle.queries import Failure, Query

Batch = list[Query]
Outcome = list[Scores] | Failure


class Sender:
    def __init__(self, model: Classifier, log: RunLog) -> None:
        self.model, self._log = model, log
        self._retried, self._tokens_before = model.retried, model.tokens_used
        self.received = sum(log.entries("sent"))
        self.tokens = [sum(column) for column in zip((0, 0), *log.entries("tokens"), strict=True)]

    def send(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Outcome]]:
        """Each batch with its outcome. A batch is drawn only when there is room to send it."""
        counted = map(self._counted, batches)
        try:
            if self.model.concurrency == 1:
                yield from ((batch, self._predict(batch)) for batch in counted)
            else:
                yield from self._send_together(counted)
        finally:
            if retried := self.model.retried - self._retried:
                self._retried += retried
                self._count(retried)
            before, now = self._tokens_before, self.model.tokens_used
            if now != before:
                used = [now[0] - before[0], now[1] - before[1]]
                self._log.append("tokens", used)
                self.tokens = [self.tokens[0] + used[0], self.tokens[1] + used[1]]
                self._tokens_before = now

    def _send_together(self, batches: Iterator[Batch]) -> Iterator[tuple[Batch, Outcome]]:
        pool = ThreadPoolExecutor(self.model.concurrency)
        flying: dict[Future[Outcome], Batch] = {}
        try:
            while True:
                for batch in islice(batches, self.model.concurrency - len(flying)):
                    flying[pool.submit(self._predict, batch)] = batch
                if not flying:
                    return
                for done in wait(flying, return_when=FIRST_COMPLETED).done:
                    yield flying.pop(done), done.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _predict(self, batch: Batch) -> Outcome:
        try:
            return self.model.predict([query.input for query in batch])
        except ModelError as error:
            return Failure(str(error), isinstance(error, ServerError))

    def _counted(self, batch: Batch) -> Batch:
        # Logged before the call, so that a batch lost to a kill is still counted.
        self._count(len(batch))
        return batch

    def _count(self, texts: int) -> None:
        self._log.append("sent", texts)
        self.received += texts
