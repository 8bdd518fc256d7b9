"""The geometry of the page's charts. The template draws them, as SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lexaudit.core.attack_records import Curve

WIDTH, HEIGHT = 520, 250
LEFT, RIGHT, TOP, BOTTOM = 44, 504, 12, 222


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    line: str
    band: str
    dots: Sequence[tuple[float, float, str]]
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]


def plot(curve: Curve) -> Plot | None:
    points = sorted(((x, rate) for x, rate in curve.points if rate.total), key=lambda one: one[0])
    if not points:
        return None
    first, last = points[0][0], points[-1][0]
    logarithmic = first > 0 and last / first > 100
    scale: Callable[[float], float] = math.log10 if logarithmic else float
    y_ticks = _ticks(0, max(0.04, *(rate.high or 0 for _, rate in points)), cover=True)

    def x_of(x: float) -> float:
        share = (scale(x) - scale(first)) / (scale(last) - scale(first)) if last > first else 0.5
        return round(LEFT + 8 + share * (RIGHT - LEFT - 16), 1)

    def y_of(y: float | None) -> float:
        return round(BOTTOM - (y or 0) / y_ticks[-1] * (BOTTOM - TOP), 1)

    x_ticks = _ticks(first, last, whole=all(x == int(x) for x, _ in points))
    if logarithmic:
        x_ticks = [10.0**power for power in range(math.ceil(scale(first)), int(scale(last)) + 1)]
    edge = [(x, rate.high) for x, rate in points] + [(x, rate.low) for x, rate in points[::-1]]
    return Plot(
        curve.title,
        curve.x_label + " (log scale)" * logarithmic,
        " ".join(f"{x_of(x)},{y_of(rate.value)}" for x, rate in points),
        " ".join(f"{x_of(x)},{y_of(y)}" for x, y in edge),
        [(x_of(x), y_of(rate.value), f"At {x:,g}: {rate}") for x, rate in points],
        [(x_of(x), f"{x:,g}") for x in x_ticks],
        [(y_of(y), f"{y:.0%}") for y in y_ticks],
    )


def _ticks(low: float, high: float, whole: bool = False, cover: bool = False) -> list[float]:
    """Round values inside the range, or with `cover`, up to the first at or past its end."""
    if high <= low:
        return [low]
    rough = max((high - low) / 5, 1.0 if whole else 0.0)
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough - 1e-12)
    end = math.ceil(high / step - 1e-9) if cover else math.floor(high / step + 1e-9)
    return [number * step for number in range(math.ceil(low / step), end + 1)]
