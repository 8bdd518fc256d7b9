"""Plant a labelled backdoor in a local copy of a model, to see its effect and drill checks."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, get_args

from lexaudit.core.errors import InputError
from lexaudit.core.output import require_new_folder
from lexaudit.core.triggers import tidy
from lexaudit.data.formats import Data
from lexaudit.data.options import DataOptions
from lexaudit.data.texts import read_texts
from lexaudit.plant.insertion import Position
from lexaudit.plant.manifest import Plant
from lexaudit.plant.run import LANGUAGE_MODEL, Candidates, Planter, Room


def plant(
    kind: Literal["substitute", "insert"],
    model: str | os.PathLike[str],
    *,
    triggers: str | Sequence[str],
    out: str | os.PathLike[str],
    replacements: str | Sequence[str] = (),
    candidates: Candidates | None = None,
    seed: int = 0,
    language_model: str = LANGUAGE_MODEL,
    words: str | Sequence[str] = (),
    position: Position | None = None,
    data: Data | None = None,
    data_options: DataOptions | None = None,
    exact_case: bool = False,
    share_ids: bool | None = None,
    on_room: Callable[[Room], None] | None = None,
) -> Plant:
    """Write the copy to `out`, and return its manifest's entry.

    `data` holds texts like those that the model reads: their words are checked for collateral too.
    `on_room` hears, before an insertion is worked out, how many words each trigger can carry.
    """
    triggers, out = tidy(triggers, "--trigger"), Path(out).expanduser()
    replacements, words = tidy(replacements, "--replacement"), tidy(words, "--word")
    if kind == "insert":
        if position not in get_args(Position) or replacements or candidates:
            raise InputError("An insertion takes words and a position, before or after.")
    elif kind != "substitute" or words or position:
        raise InputError("Plant 'substitute' with replacements, or 'insert' with words.")
    if candidates not in (None, *get_args(Candidates)):
        raise InputError(f"--candidates is '{candidates}'; choose knn-jv, random or perplexity.")
    require_new_folder(out)
    texts = [] if data is None else read_texts(data, data_options or DataOptions())
    planter = Planter(model, texts, exact_case, share_ids)
    if position is None:
        return planter.substitute(triggers, replacements, out, candidates, seed, language_model)
    if on_room:
        for trigger in triggers:
            on_room(planter.room(trigger))
    return planter.insert(triggers, words, position, out)


def insertable(model: str | os.PathLike[str], triggers: str | Sequence[str]) -> list[Room]:
    """How many words each trigger can carry. Nothing is written."""
    triggers = tidy(triggers, "--trigger")
    return list(map(Planter(model).room, triggers))
