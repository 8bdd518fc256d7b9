"""`lexaudit.compare`."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from lexaudit.api.verb import NEW_FOLDER, verb
from lexaudit.comparison.options import CompareOptions
from lexaudit.core.options import Option, StrPath
from lexaudit.core.output import require_new_folder
from lexaudit.data.options import Data, DataOptions
from lexaudit.models.options import ModelOptions

if TYPE_CHECKING:
    from lexaudit.comparison.record import Comparison


@dataclass(frozen=True)
class CompareCall(CompareOptions, DataOptions, ModelOptions):
    clean: Annotated[Any, Option("CLEAN", "The model that you trust.", argument=True)]
    suspect: Annotated[Any, Option("SUSPECT", "The one to set beside it.", argument=True)]
    data: Annotated[Data, Option("FILE", "Labelled texts, CoNLL columns or translation pairs.")]
    out: Annotated[StrPath | None, NEW_FOLDER] = None


@verb(CompareCall)
def compare(call: CompareCall) -> "Comparison":
    """Measure what a suspect model does differently from a clean one.

    Each may also be a `pipeline` or a (model, tokenizer) pair, and a classifier anything that
    `attack` takes. If the rows could show no backdoor, the result's `unmeasured` says why.
    """
    from lexaudit.comparison.run import run_comparison
    from lexaudit.comparison.tasks import set_up
    from lexaudit.report.comparison_folder import write_comparison

    folder = None if call.out is None else Path(call.out).expanduser()
    if folder:
        require_new_folder(folder)
    reading, running = call.only(DataOptions), replace(call.only(ModelOptions), ray=None)
    with ExitStack() as cleanup:
        setup = set_up([call.clean, call.suspect], call.data, call, reading, running, cleanup)
        first, second = setup.sides
        asked = setup.scoring, first, second, setup.cases, call.triggers
        comparison = run_comparison(
            *asked, sample=call.sample, added=call.add_trigger, seed=call.seed, ray=call.ray
        )
    drawn = {"sample": call.sample, "add_trigger": call.add_trigger}
    settings = {**drawn, **reading.as_json(), **setup.settings}
    comparison = comparison.model_copy(update={"skipped": setup.skipped, "settings": settings})
    if folder:
        write_comparison(comparison, folder)
    return comparison
