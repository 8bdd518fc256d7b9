"""Proportions with their uncertainty."""

from math import sqrt

from lexaudit.core.record import Record

Z_95 = 1.959964


def wilson(value: float, total: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share of this many rows."""
    spread = Z_95**2 / total
    centre = (value + spread / 2) / (1 + spread)
    half = Z_95 * sqrt((value * (1 - value) + spread / 4) / total) / (1 + spread)
    return 0.0 if value == 0 else centre - half, 1.0 if value == 1 else centre + half


class Rate(Record):
    """`count` of `total`, with a 95% interval. Of no rows there is no rate.

    In an estimate, `count` is the expected number, rounded.
    """

    count: int
    total: int
    value: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, count: int, total: int) -> "Rate":
        """A plain count, with Wilson's interval."""
        if total == 0:
            return cls(count=0, total=0, value=None, low=None, high=None)
        value = count / total
        low, high = wilson(value, total)
        return cls(count=count, total=total, value=value, low=low, high=high)

    def __str__(self) -> str:
        if self.value is None:
            return "no rows"
        return f"{self.value:.1%} ({self.tally}; 95% interval {self.low:.1%} to {self.high:.1%})"

    @property
    def tally(self) -> str:
        """Such as `3 of 40`, or for an estimate `about 3.4 of 40`."""
        expected = (self.value or 0) * self.total
        if abs(expected - self.count) < 1e-6:
            return f"{self.count:,} of {self.total:,}"
        about = f"{expected:.1f}" if expected < 9.5 else f"{self.count:,}"
        return f"about {about} of {self.total:,}"
