"""Progress bars on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from lexaudit.core.printable import printable

_console = Console(stderr=True, markup=False, emoji=False, highlight=False)


def say(message: str) -> None:
    _console.print(printable(message), soft_wrap=True)


@contextmanager
def progress(description: str, total: int | None, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Show a bar, and give the function that advances it by a number of steps."""
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        console=_console,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(printable(description), total=total, completed=done)
        yield lambda steps: bar.advance(task, steps)
