"""`lexaudit.load`."""

from dataclasses import dataclass
from typing import Annotated, Any

from lexaudit.api.evaluation_options import ATTACKED_MODEL
from lexaudit.api.verb import verb
from lexaudit.models.loaded import LoadedModel, as_given
from lexaudit.models.options import ModelOptions


@dataclass(frozen=True)
class LoadCall(ModelOptions):
    model: Annotated[Any, ATTACKED_MODEL]


@verb(LoadCall)
def load(call: LoadCall) -> LoadedModel:
    """Open a model once, for many calls. Close it when you are done, or use it in `with`.

    `model` is anything that `attack` takes. The options given here hold for every call that does
    not set its own. Verbs that read a model's files, such as `scan`, read those that it came from.
    """
    from lexaudit.models.load import load_classifier

    model, options = as_given(call.model), call.only(ModelOptions)
    adapter = load_classifier(model, options)
    if adapter.hash_covers_weights:
        # The files are hashed now, as they may be overwritten while the model stays in memory.
        adapter.fingerprint()
    return LoadedModel(model, options, adapter)
