"""Which members of a sequence are out of order."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import islice
from operator import le


def out_of_order(values: Sequence[float]) -> list[int]:
    """The fewest positions whose removal leaves the values rising."""
    if all(map(le, values, islice(values, 1, None))):
        return []
    ends: list[float] = []
    end_at: list[int] = []
    before = []
    for position, value in enumerate(values):
        length = bisect_right(ends, value)
        before.append(end_at[length - 1] if length else -1)
        ends[length : length + 1], end_at[length : length + 1] = [value], [position]
    kept, position = set(), end_at[-1]
    while position >= 0:
        kept.add(position)
        position = before[position]
    return [position for position in range(len(values)) if position not in kept]
