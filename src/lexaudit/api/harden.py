"""`lexaudit.harden`."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from lexaudit.api.verb import NEW_FOLDER, verb
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, StrPath
from lexaudit.core.output import require_new_folder
from lexaudit.data.options import DATA, Data, DataOptions
from lexaudit.students.options import HardenOptions

if TYPE_CHECKING:
    from lexaudit.students.hardening import Hardening


@dataclass(frozen=True)
class HardenCall(HardenOptions, DataOptions):
    model: Annotated[Any, Option("MODEL", "A student or Hugging Face classifier.", argument=True)]
    data: Annotated[Data, DATA]
    out: Annotated[StrPath, NEW_FOLDER]


@verb(HardenCall)
def harden(call: HardenCall) -> "Hardening":
    """Train a model on an attack's examples, then attack it afresh to see if that helped."""
    from lexaudit.data.read import read_rows
    from lexaudit.models.load import is_function_file, is_url, load_classifier
    from lexaudit.students.harden import harden_model

    if is_url(call.model) or is_function_file(call.model):
        raise InputError("A function or an endpoint cannot be trained; give the model's folder.")
    folder = Path(call.out).expanduser()
    require_new_folder(folder)
    with closing(load_classifier(call.model)) as classifier:
        rows = read_rows(call.data, call, classifier.labels or ())
        return harden_model(classifier, rows, folder, call.only(HardenOptions), call.label_map)
