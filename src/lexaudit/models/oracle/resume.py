"""Whether a model still answers as the log of an interrupted run says that it did."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from math import sqrt
from typing import Any

from lexaudit.models.classifier import Input
from lexaudit.models.oracle.cache import Output

_DRIFT, _DRIFT_IF_PROMPTED = 0.02, 0.15
# A model that only wavers goes past this in one check of twenty.
_STANDARD_ERRORS = 1.7


def answers_alike(
    logged: Mapping[Input, Output],
    ask_afresh: Callable[[Sequence[Input]], list[Output]],
    prompted: bool,
) -> bool:
    """Ask again, and once more where the answer differs.

    If a model only wavers, that last answer sides with the log as often as against it.
    """
    drift = _DRIFT_IF_PROMPTED if prompted else _DRIFT

    def differing(inputs: Sequence[Input]) -> list[Input]:
        now = zip(inputs, ask_afresh(inputs), strict=True)
        return [item for item, one in now if not _alike(asdict(logged[item]), asdict(one), drift)]

    once = differing([*logged])
    twice = differing(once)
    if len(twice) == len(once):
        # Nothing shows that it wavers. Only a chat model is allowed one stray answer in the log.
        return len(twice) <= prompted
    return 2 * len(twice) - len(once) <= _STANDARD_ERRORS * sqrt(len(once))


def _alike(before: Any, now: Any, drift: float) -> bool:
    if isinstance(before, float) and isinstance(now, float):
        return abs(before - now) <= drift
    if isinstance(before, dict) and isinstance(now, dict):
        return all(_alike(before.get(key, 0.0), now.get(key, 0.0), drift) for key in before | now)
    if isinstance(before, list | tuple) and isinstance(now, list | tuple):
        return len(before) == len(now) and all(
            _alike(one, other, drift) for one, other in zip(before, now, strict=True)
        )
    return bool(before == now)
