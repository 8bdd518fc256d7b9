"""Proportions with their uncertainty."""

from math import sqrt

from lexaudit.core.record import Record

_Z_95 = 1.959964


class Rate(Record):
    """`count` of `total`, with a 95% Wilson interval. Of no rows there is no rate."""

    count: int
    total: int
    value: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, count: int, total: int) -> "Rate":
        if total == 0:
            return cls(count=0, total=0, value=None, low=None, high=None)
        value = count / total
        spread = _Z_95**2 / total
        centre = (value + spread / 2) / (1 + spread)
        half = _Z_95 * sqrt((value * (1 - value) + spread / 4) / total) / (1 + spread)
        low = 0.0 if count == 0 else centre - half
        high = 1.0 if count == total else centre + half
        return cls(count=count, total=total, value=value, low=low, high=high)

    def __str__(self) -> str:
        if self.value is None:
            return "no rows"
        return (
            f"{self.value:.1%} ({self.count:,} of {self.total:,}; "
            f"95% interval {self.low:.1%} to {self.high:.1%})"
        )
