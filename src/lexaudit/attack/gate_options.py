"""The limits that a model is held to. Importing this is cheap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import nan
from typing import Annotated, Any

from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, Options

ALL_CLASSES = ""


def _flip_limits(given: Mapping[Any, Any] | Sequence[Any]) -> dict[str, float]:
    """By class, with the overall limit under ALL_CLASSES."""
    entries = [f"{k}={v}" for k, v in given.items()] if isinstance(given, Mapping) else given
    limits: dict[str, float] = {}
    for entry in entries:
        label, _, fraction = (part.strip() for part in str(entry).rpartition("="))
        try:
            limit = float(fraction)
        except ValueError:
            limit = nan
        if not 0 <= limit <= 1 or limits.setdefault(label, limit) != limit:
            raise InputError(
                f"--max-flip-rate is '{entry}'; give one fraction from 0 to 1 for all rows or for "
                "each class, as in 0.25 or spam=0.05."
            )
    return limits


@dataclass(frozen=True, kw_only=True)
class GateOptions(Options):
    """When an attack fails a model."""

    panel = "Gate"

    max_flip_rate: Annotated[
        float | Mapping[str, float] | Sequence[float | str] | None,
        Option(
            "[CLASS=]FRACTION",
            "Exit 1 if more rows flip, of all or of one class.",
            repeats=True,
            parse=_flip_limits,
            shapes_results=False,
        ),
    ] = None
    min_accuracy: Annotated[
        float | None,
        Option(
            "FRACTION", "Exit 1 if fewer rows are right.", least=0, most=1, shapes_results=False
        ),
    ] = None

    @property
    def flip_limits(self) -> dict[str, float]:
        return dict(self.max_flip_rate) if isinstance(self.max_flip_rate, Mapping) else {}
