"""`lexaudit.train`."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lexaudit.api.verb import NEW_FOLDER, verb
from lexaudit.core.options import Option, StrPath
from lexaudit.core.output import require_new_folder, staged_folder
from lexaudit.data.options import DATA, Data, DataOptions
from lexaudit.students.options import TrainOptions

if TYPE_CHECKING:
    from lexaudit.models.adapters.student.card import StudentCard


@dataclass(frozen=True)
class TrainCall(TrainOptions, DataOptions):
    data: Annotated[Data, DATA]
    teacher: Annotated[
        StrPath,
        Option("VECTORS_OR_MODEL", "Text vectors for an LSTM, or an encoder for a linear head."),
    ]
    out: Annotated[StrPath, NEW_FOLDER]


@verb(TrainCall)
def train(call: TrainCall) -> "StudentCard":
    """Train a classifier from a public teacher, to attack or harden afterwards."""
    from lexaudit.data.labels import label_key
    from lexaudit.data.read import read_rows
    from lexaudit.students.train import train_student

    folder = Path(call.out).expanduser()
    require_new_folder(folder)
    names = {label_key(spelling): name for spelling, name in call.label_map.items()}
    rows = [
        replace(row, label=names.get(label_key(row.label or ""), row.label))
        for row in read_rows(call.data, call)
    ]
    student = train_student(rows, os.fspath(call.teacher), call)
    with staged_folder(folder) as stage:
        student.save(stage)
    return student.card
