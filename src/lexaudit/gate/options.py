"""The limits that a model is held to. Importing this is cheap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from lexaudit.core.edits import VARIATION
from lexaudit.core.options import EVERY_LABEL, Option, Options, fractions_by_label

ALL_CLASSES = EVERY_LABEL

_flip_limits = partial(
    fractions_by_label,
    "--max-flip-rate",
    "one fraction from 0 to 1 for all rows or for each class, as in 0.25 or spam=0.05",
)


@dataclass(frozen=True, kw_only=True)
class GateOptions(Options):
    """When an attack fails a model."""

    panel = "Gate"

    max_flip_rate: Annotated[
        float | Mapping[str, float] | Sequence[float | str] | None,
        Option(
            "[CLASS=]FRACTION",
            "The most rows that may really flip, of all or of one class. CLASS may be "
            "variation:NAME or, with flags, evasions[:LABEL] or false-alarms[:LABEL].",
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

    @property
    def limits_evasions(self) -> bool:
        """For a model with flags, where a limit on a flagged class is one on its evasions."""
        others = ("false", "not ", VARIATION)
        return any(key and not key.lower().startswith(others) for key in self.flip_limits)
