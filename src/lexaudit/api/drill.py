"""`lexaudit.drill`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from lexaudit.api.plant import PLANTED_MODEL
from lexaudit.api.verb import verb
from lexaudit.core.options import StrPath
from lexaudit.plant.drill.options import CHECK, DrillOptions

if TYPE_CHECKING:
    from lexaudit.plant.drill.record import Drill


@dataclass(frozen=True)
class DrillCall(DrillOptions):
    model: Annotated[StrPath, PLANTED_MODEL]
    check: Annotated[str | Sequence[str], CHECK]


@verb(DrillCall)
def drill(call: DrillCall) -> "Drill":
    """Test whether a check of your own catches harmless plants, and passes a control.

    `check` is a command line or a list of its words. Every copy is local, labelled and removed.
    """
    from lexaudit.core.source import open_source
    from lexaudit.plant.drill.run import run_drill

    return run_drill(open_source(call.model), call.check, call)
