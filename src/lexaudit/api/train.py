"""`lexaudit.train`: a student from a public teacher."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from lexaudit.api.keywords import sort_options
from lexaudit.core.errors import require_extra
from lexaudit.core.output import require_new_folder, staged_folder
from lexaudit.data.labels import label_key
from lexaudit.data.read import Data, DataOptions, read_rows
from lexaudit.models.adapters.student.card import StudentCard
from lexaudit.students.options import TrainOptions


def train(
    data: Data,
    teacher: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str],
    **options: Any,
) -> StudentCard:
    """Train a student and save it in `out`, a new folder. The card holds its held-out accuracy.

    `options` are the fields of TrainOptions and DataOptions.
    """
    require_extra("models", "torch", "transformers", "sklearn")
    training, reading = sort_options(options, TrainOptions, DataOptions)
    train_options, data_options = TrainOptions(**training), DataOptions(**reading)
    folder = Path(out).expanduser()
    require_new_folder(folder)
    names = {label_key(spelling): name for spelling, name in data_options.label_map.items()}
    rows = [
        replace(row, label=names.get(label_key(row.label or ""), row.label))
        for row in read_rows(data, data_options)
    ]
    from lexaudit.students.train import train_student

    student = train_student(rows, os.fspath(teacher), train_options)
    with staged_folder(folder) as stage:
        student.save(stage)
    return student.card
