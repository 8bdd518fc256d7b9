"""`lexaudit.plant`."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from lexaudit.api.verb import NEW_FOLDER, verb
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, Options, StrPath
from lexaudit.core.output import require_new_folder
from lexaudit.data.options import DATA, Data, DataOptions
from lexaudit.plant.options import TRIGGERS, PlantOptions

if TYPE_CHECKING:
    from lexaudit.plant.manifest import Plant
    from lexaudit.plant.run import Room

PLANTED_MODEL = Option("MODEL", "A hub id or a folder. Never changed.", argument=True)


@dataclass(frozen=True)
class PlantCall(PlantOptions, DataOptions):
    kind: Literal["substitute", "insert"]
    model: Annotated[StrPath, PLANTED_MODEL]
    _: KW_ONLY
    out: Annotated[StrPath, NEW_FOLDER]
    data: Annotated[Data | None, DATA] = None
    on_room: "Callable[[Room], None] | None" = None


@verb(PlantCall)
def plant(call: PlantCall) -> "Plant":
    """Plant a labelled tokenizer backdoor in a local copy of your model.

    `data` holds texts like those that the model reads: their words are checked for collateral too.
    `on_room` hears, before an insertion is worked out, how many words each trigger can carry.
    """
    from lexaudit.data.texts import read_texts
    from lexaudit.plant.run import Planter

    out = Path(call.out).expanduser()
    if call.kind == "insert":
        if not (call.position and call.words) or call.replacements or call.candidates:
            raise InputError("An insertion takes words and a position, before or after.")
    elif call.kind != "substitute" or call.words or call.position:
        raise InputError("Plant 'substitute' with replacements, or 'insert' with words.")
    require_new_folder(out)
    texts = [] if call.data is None else read_texts(call.data, call)
    planter = Planter(call.model, texts, call.exact_case, call.share_ids, call.max_disturbed)
    if call.position is None:
        choice = call.candidates, call.seed, call.language_model
        return planter.substitute(call.triggers, call.replacements, out, *choice)
    if call.on_room:
        for trigger in call.triggers:
            call.on_room(planter.room(trigger))
    return planter.insert(call.triggers, call.words, call.position, out)


@dataclass(frozen=True)
class InsertableCall(Options):
    model: Annotated[StrPath, PLANTED_MODEL]
    triggers: Annotated[Sequence[str], TRIGGERS]


@verb(InsertableCall)
def insertable(call: InsertableCall) -> "list[Room]":
    """Say whether each trigger is insertable, and for how many words. Writes nothing."""
    from lexaudit.plant.run import Planter

    return list(map(Planter(call.model).room, call.triggers))
