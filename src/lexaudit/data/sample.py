"""The rows that --limit draws."""

import heapq
import random
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from lexaudit.core.errors import InputError
from lexaudit.data.options import DataOptions, TableOptions

MAX_STREAMED_ROWS = 1_000_000
Item = TypeVar("Item")


def draw(items: Iterable[Item], options: DataOptions) -> list[tuple[int, Item]]:
    """`limit` of the items by `seed`, in their order and with their positions.

    Only the drawn items are held in memory, and a larger limit draws the same ones and more.
    """
    if options.limit is None:
        return list(enumerate(items))
    lots = random.Random(options.seed)
    drawn = heapq.nsmallest(options.limit, enumerate(items), key=lambda _: lots.random())
    return sorted(drawn, key=lambda numbered: numbered[0])


def bounded(
    name: str, stream: Iterable[Any], options: TableOptions, size: int | None = None
) -> Iterator[Any]:
    """A stream's rows, unless there are too many to draw from: it may be terabytes, or endless."""
    rows = iter(stream)
    if options.limit is None:
        yield from rows
        return
    if (size or 0) <= MAX_STREAMED_ROWS:
        yield from islice(rows, MAX_STREAMED_ROWS)
        if not list(islice(rows, 1)):
            return
    raise InputError(
        f"{name} streams more than {MAX_STREAMED_ROWS:,} rows, too many for --limit to draw from "
        "them all; choose a smaller --split, or give a file that holds a sample of it."
    )
