"""Jobs spread over Ray workers, each of which sets itself up once."""

import os
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from lexaudit.cluster.session import ray_session
from lexaudit.core.errors import IncompleteError, LexauditError, first_line

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_DEATHS = 3
_SECONDS_WITHOUT_WORKERS = 120
_POLL_SECONDS = 0.2


@dataclass
class _Ticket:
    job: Any
    future: Future[Any] = field(default_factory=Future)
    deaths: int = 0


class Workers(Generic[Job, Result]):
    """A pool of workers, as a context manager. With no address, jobs run here, without Ray.

    `build` runs once on each worker and returns the function for jobs. A job whose worker dies is
    sent to another, so jobs must be safe to repeat. An error in a job is raised to its caller.
    """

    def __init__(
        self,
        build: Callable[[], Callable[[Job], Result]],
        address: str | None = None,
        *,
        count: int | None = None,
        gpu: bool = False,
        on_send: Callable[[Job, bool], None] | None = None,
    ) -> None:
        """`count` caps the workers, one a CPU by default; with `gpu`, one a GPU if there are any.

        `on_send(job, again)` runs on this machine just before a job leaves it, and may block.
        """
        self._build, self._address, self._wanted, self._gpu = build, address, count, gpu
        self._on_send = on_send or (lambda job, again: None)
        self.count = 1
        self._function: Callable[[Job], Result] | None = None
        self._tickets: queue.SimpleQueue[_Ticket] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._failure: BaseException | None = None
        self._open_jobs = self._running_workers = 0
        self._exit = ExitStack()

    def __enter__(self) -> Self:
        if self._address is not None:
            self._ray = ray = self._exit.enter_context(ray_session(self._address))
            resources = ray.cluster_resources()
            gpus = int(resources.get("GPU", 0)) if self._gpu else 0
            self.count = self._wanted or gpus or max(1, int(resources.get("CPU", 1)))
            self._actor = ray.remote(_Worker).options(
                num_cpus=1, num_gpus=int(gpus > 0), scheduling_strategy="SPREAD"
            )
        return self

    def __exit__(self, *error: object) -> None:
        self._closed.set()
        for thread in self._threads:
            thread.join()
        self._exit.close()

    def map(self, jobs: Iterable[Job]) -> Iterator[Result]:
        """The results, in the order of the jobs."""
        if self._address is None:
            yield from map(self.call, jobs)
            return
        waiting: deque[Future[Result]] = deque()
        for job in jobs:
            waiting.append(self._submit(job))
            if len(waiting) >= 4 * self.count:
                yield self._result(waiting.popleft())
        yield from map(self._result, waiting)

    def call(self, job: Job) -> Result:
        """One job's result. On a cluster, many threads may call this at once."""
        if self._address is not None:
            return self._result(self._submit(job))
        self._function = self._function or self._build()
        self._on_send(job, False)
        return self._function(job)

    def _submit(self, job: Job) -> Future[Result]:
        ticket = _Ticket(job)
        with self._lock:
            self._open_jobs += 1
            # Workers start as the jobs call for them: two jobs never load a model fifty times.
            if len(self._threads) < min(self._open_jobs, self.count):
                self._threads.append(threading.Thread(target=self._keep_worker, daemon=True))
                self._threads[-1].start()
        self._tickets.put(ticket)
        return ticket.future

    def _result(self, future: Future[Result]) -> Result:
        last_seen = time.monotonic()
        while not wait([future], _POLL_SECONDS).done:
            if self._failure:
                raise self._failure
            if self._running_workers:
                last_seen = time.monotonic()
            if self._closed.is_set() or time.monotonic() - last_seen > _SECONDS_WITHOUT_WORKERS:
                raise IncompleteError(
                    f"The Ray cluster '{self._address}' has no free worker; check it with "
                    "`ray status`, and run the command again."
                )
        return future.result()

    def _keep_worker(self) -> None:
        """Feed one worker, and replace it when it dies."""
        deaths_while_loading = 0
        try:
            while not self._closed.is_set():
                deaths_while_loading = 0 if self._run_worker() else deaths_while_loading + 1
                if deaths_while_loading == _MOST_DEATHS:
                    raise IncompleteError(
                        "Ray workers die as they start; check that every node has this version of "
                        "lexaudit installed, and enough memory."
                    )
        except LexauditError as error:
            self._failure = error
        except Exception as error:
            self._failure = IncompleteError(
                f"The work could not be spread over Ray ({first_line(error)}); check the cluster, "
                "or run without --ray."
            )

    def _run_worker(self) -> bool:
        """One worker's life. Says whether it lived long enough to take jobs."""
        actor, loaded = self._actor.remote(), False
        with ExitStack() as cleanup, suppress(self._ray.exceptions.RayActorError):
            cleanup.callback(self._ray.kill, actor)
            self._get(actor.enter.remote(str(Path.cwd())))
            self._count_worker(1)
            cleanup.callback(self._count_worker, -1)
            _, error = self._get(actor.build.remote(self._build))
            if error:
                raise error
            loaded = True
            while not self._closed.is_set():
                with suppress(queue.Empty):
                    self._run_job(actor, self._tickets.get(timeout=_POLL_SECONDS))
        return loaded

    def _run_job(self, actor: Any, ticket: _Ticket) -> None:
        try:
            self._on_send(ticket.job, ticket.deaths > 0)
            result, error = self._get(actor.run.remote(ticket.job))
        except (self._ray.exceptions.RayActorError, self._ray.exceptions.OutOfMemoryError):
            ticket.deaths += 1
            if ticket.deaths < _MOST_DEATHS:
                self._tickets.put(ticket)
            else:
                cause = f"{_MOST_DEATHS} Ray workers died on the same job"
                self._finish(ticket, None, IncompleteError(f"{cause}; give them more memory."))
            raise self._ray.exceptions.RayActorError from None
        self._finish(ticket, result, error)

    def _finish(self, ticket: _Ticket, result: Any, error: Exception | None) -> None:
        with self._lock:
            self._open_jobs -= 1
        if error:
            ticket.future.set_exception(error)
        else:
            ticket.future.set_result(result)

    def _count_worker(self, change: int) -> None:
        with self._lock:
            self._running_workers += change

    def _get(self, reference: Any) -> Any:
        while not self._closed.is_set():
            with suppress(self._ray.exceptions.GetTimeoutError):
                return self._ray.get(reference, timeout=_POLL_SECONDS)
        raise IncompleteError("The Ray workers were stopped with a job still running.")


class _Worker:
    """One Ray actor. Errors travel as values, which keeps their own type and message."""

    def enter(self, folder: str) -> None:
        # Relative paths then mean what they mean to the user, on a shared file system.
        with suppress(OSError):
            os.chdir(folder)

    def build(self, build: Callable[[], Callable[[Any], Any]]) -> tuple[None, Exception | None]:
        try:
            self._function = build()
        except LexauditError as error:
            return None, type(error)(f"On a Ray worker: {error}")
        except Exception as error:
            return None, _portable(error)
        return None, None

    def run(self, job: Any) -> tuple[Any, Exception | None]:
        try:
            return self._function(job), None
        except Exception as error:
            return None, _portable(error)


def _portable(error: Exception) -> Exception:
    # The driver may not be able to import a model's own exception class.
    known = isinstance(error, LexauditError) or type(error).__module__ == "builtins"
    return error if known else RuntimeError(first_line(error))
