"""The rate limit, for a local model, Ray workers and an endpoint alike."""

import threading
import time
from collections.abc import Sequence

from lexaudit.core.errors import IncompleteError
from lexaudit.models.classifier import Classifier, Input


class Pace:
    """One rate limit for several threads, and one count of what they send again."""

    retried: int = 0
    concurrency: int = 1

    def __init__(self, per_second: float | None) -> None:
        self._gap = 1 / per_second if per_second else 0.0
        self._next = 0.0
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def take_turn(self, inputs: Sequence[Input], again: bool = False) -> None:
        """Return when a request with these inputs may start. Idle time earns no burst."""
        while not self._stopped.is_set():
            with self._lock:
                now = time.monotonic()
                if now >= self._next:
                    self._next = now + self._gap
                    self.retried += len(inputs) * again
                    return
                delay = self._next - now
            self._stopped.wait(delay)
        raise IncompleteError("The model was closed while a request was waiting.")

    def hold(self, seconds: float) -> None:
        """Keep every thread back for this long."""
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)

    def close(self) -> None:
        """Wake the waiting threads with an error, so that Ctrl-C need not wait for them."""
        self._stopped.set()


class Paced(Pace, Classifier):
    """A classifier that keeps a pace."""
