"""`lexaudit.harden`: adversarial training, and a fresh attack that judges it."""

import os
from contextlib import closing
from pathlib import Path
from typing import Any

from lexaudit.api.keywords import sort_options
from lexaudit.attack.options import AttackOptions
from lexaudit.core.errors import InputError, require_extra
from lexaudit.core.output import require_new_folder
from lexaudit.data.read import Data, DataOptions, read_rows
from lexaudit.models.load import is_function_file, is_url, load_classifier
from lexaudit.students.hardening import Hardening
from lexaudit.students.options import HardenOptions


def harden(
    model: Any,
    data: Data,
    *,
    out: str | os.PathLike[str],
    **options: Any,
) -> Hardening:
    """Save a hardened copy of a student or a Hugging Face classifier in `out`, a new folder.

    `options` are the fields of HardenOptions, AttackOptions and DataOptions.
    """
    require_extra("models", "torch", "transformers")
    if is_url(model) or is_function_file(model):
        raise InputError("A function or an endpoint cannot be trained; give the model's folder.")
    own, attack, reading = sort_options(options, HardenOptions, AttackOptions, DataOptions)
    harden_options = HardenOptions(**{"attack": AttackOptions(**attack), **own})
    data_options = DataOptions(**reading)
    folder = Path(out).expanduser()
    require_new_folder(folder)
    from lexaudit.students.harden import harden_model

    with closing(load_classifier(model)) as classifier:
        rows = read_rows(data, data_options, classifier.labels or ())
        return harden_model(classifier, rows, folder, harden_options, data_options.label_map)
