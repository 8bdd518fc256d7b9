"""Write a corrected copy of a tampered model."""

import os
from collections.abc import Iterable
from pathlib import Path

from lexaudit.api.scan import scan
from lexaudit.core.errors import InputError
from lexaudit.core.findings import Severity
from lexaudit.core.output import require_new_folder, staged_folder
from lexaudit.core.source import open_source
from lexaudit.scan.locks.reference import open_reference
from lexaudit.scan.repair.record import Repair
from lexaudit.scan.repair.run import mend
from lexaudit.scan.run import checked_options
from lexaudit.tokenizer.write.copy import copy_model


def repair(
    model: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str],
    reference: str | os.PathLike[str] | None = None,
    fail_on: Severity | str = Severity.MEDIUM,
    skip: str | Iterable[str] = (),
) -> Repair:
    """Restore from the reference, or else from the family and the recovered exchanges.

    The model itself is never changed. The result's `rescan` says what is still wrong with the copy.
    """
    folder = Path(out).expanduser()
    threshold, skipped = checked_options(fail_on, skip)
    require_new_folder(folder)
    source = open_source(model)
    source.require_full_listing()
    if not source.chosen_file and folder.resolve().is_relative_to(source.folder.resolve()):
        raise InputError(f"{folder} lies inside the model; choose a folder outside it.")
    trusted = None if reference is None else open_reference(os.fspath(reference))
    with staged_folder(folder) as stage:
        copy_model(source, stage)
        restored, refused = mend(stage, source, trusted, skipped)
    copy = (
        folder / source.chosen_file
        if source.chosen_file and (folder / source.chosen_file).exists()
        else folder
    )
    rescan = scan(copy, reference=reference, fail_on=threshold, skip=skipped)
    return Repair(
        model=source.name, out=str(folder), restored=restored, refused=refused, rescan=rescan
    )
