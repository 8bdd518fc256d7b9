"""A helper model by name: loaded on first use, on whichever machine is given its work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

from lexaudit.core.source import open_source
from lexaudit.models.classifier import Spread, run_here
from lexaudit.models.pretrained import weight_files

_remembered: ContextVar[dict[tuple[str, str, str], Any] | None] = ContextVar(
    "answers", default=None
)


@contextmanager
def remembering_helpers() -> Iterator[None]:
    """Within this, a helper answers each question once: for several attacks on the same rows."""
    token = _remembered.set({})
    try:
        yield
    finally:
        _remembered.reset(token)


@dataclass(frozen=True)
class HelperHandle:
    """`load(name, device, is_default)` must be a module's own function, and remember its result."""

    load: Callable[[str, str | None, bool], Any]
    name: str
    is_default: bool
    device: str | None = None
    spread: Spread = run_here

    def prepare(self) -> None:
        """Show now what would stop it later. A default is known to load, so its files will do."""
        if self.is_default:
            source = open_source(self.name)
            source.fetch(weight_files(source))
        else:
            self.load(self.name, self.device, False)

    def run(self, method: str, items: Sequence[Any]) -> list[Any]:
        """The results of one of the model's methods, which gives one for each item."""
        if (known := _remembered.get()) is None:
            return self._ask(method, items)
        keys = [(self.name, method, repr(item)) for item in items]
        new = {key: item for key, item in zip(keys, items, strict=True) if key not in known}
        known.update(zip(new, self._ask(method, [*new.values()]), strict=True))
        return [known[key] for key in keys]

    def _ask(self, method: str, items: Sequence[Any]) -> list[Any]:
        work = partial(_run, partial(self.load, self.name, self.device, self.is_default), method)
        return self.spread(work, items) if items else []


def _run(load: Callable[[], Any], method: str, items: Sequence[Any]) -> list[Any]:
    return list(getattr(load(), method)(items))
