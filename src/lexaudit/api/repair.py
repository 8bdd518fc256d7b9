"""`lexaudit.repair`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lexaudit.api.scan import scan
from lexaudit.api.verb import NEW_FOLDER, verb
from lexaudit.core.errors import InputError
from lexaudit.core.options import StrPath
from lexaudit.scan.options import SCANNED_MODEL, LayerOptions

if TYPE_CHECKING:
    from lexaudit.scan.repair.record import Repair


@dataclass(frozen=True)
class RepairCall(LayerOptions):
    model: Annotated[StrPath, SCANNED_MODEL]
    out: Annotated[StrPath, NEW_FOLDER]


@verb(RepairCall)
def repair(call: RepairCall) -> "Repair":
    """Write a corrected copy of a model, and scan it again.

    It restores from the reference, or else from the family and the recovered exchanges. The model
    itself is never changed. The result's `rescan` says what is still wrong with the copy.
    """
    from lexaudit.core.output import require_new_folder, staged_folder
    from lexaudit.core.source import open_source
    from lexaudit.plant.manifest import MANIFEST, unlabel_if_undone
    from lexaudit.scan.repair.record import Repair
    from lexaudit.scan.repair.run import mend
    from lexaudit.scan.runner.reference import open_reference
    from lexaudit.tokenizer.write.copy import copy_model

    folder = Path(call.out).expanduser()
    require_new_folder(folder)
    source = open_source(call.model)
    source.require_full_listing()
    if not source.chosen_file and folder.resolve().is_relative_to(source.folder.resolve()):
        raise InputError(f"{folder} lies inside the model; choose a folder outside it.")
    trusted = None if call.reference is None else open_reference(os.fspath(call.reference))
    with staged_folder(folder) as stage:
        copy_model(source, stage)
        restored, refused = mend(stage, source, trusted, list(call.skip))
        labelled = MANIFEST in source.files
        unlabelled = labelled and unlabel_if_undone(open_source(stage))
    copy = (
        folder / source.chosen_file
        if source.chosen_file and (folder / source.chosen_file).exists()
        else folder
    )
    rescan = scan(copy, **vars(call.only(LayerOptions)))
    if unlabelled:
        restored += (f"the model card, as every edit that {MANIFEST} listed is undone",)
    elif labelled:
        refused += (f"edits that {MANIFEST} lists; give the original model as --reference.",)
    return Repair(
        model=source.name,
        out=str(folder),
        restored=restored,
        refused=refused,
        rescan=rescan,
        still_planted=labelled and not unlabelled,
    )
