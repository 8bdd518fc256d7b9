"""A rate limit that many threads share."""

import threading
import time

from lexaudit.core.errors import IncompleteError


class Pace:
    def __init__(self, per_second: float | None) -> None:
        self._gap = 1 / per_second if per_second else 0.0
        self._next = 0.0
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def wait(self) -> None:
        """Return when one more request may start. Idle time earns no burst."""
        while not self._stopped.is_set():
            with self._lock:
                now = time.monotonic()
                if now >= self._next:
                    self._next = now + self._gap
                    return
                delay = self._next - now
            self._stopped.wait(delay)
        raise IncompleteError("The model was closed while a request was waiting.")

    def hold(self, seconds: float) -> None:
        """Keep every thread back for this long."""
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)

    def stop(self) -> None:
        """Wake the waiting threads with an error, so that Ctrl-C need not wait for them."""
        self._stopped.set()
