"""Finds files of the trusted model that are gone, other than whole exports of it."""

import posixpath
from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import listing
from lexaudit.scan.locks.contents import module_folders
from lexaudit.scan.locks.model_files import EXPORT_FOLDERS, is_at_top_or_exported, is_whole_model
from lexaudit.scan.model.contrast import ModelContrast
from lexaudit.scan.model.loaded_settings import is_optional

RULE = Rule(
    "files-missing",
    "A file is missing",
    "If the change is meant, lock the model again; otherwise restore the file.",
)


def check(contrast: ModelContrast) -> Iterator[Finding]:
    if contrast.unjudged or contrast.one_file:
        return
    ours, theirs = contrast.ours, contrast.theirs
    paired = {*contrast.partners.values(), *ours.weights}
    weights = [entry for entry in theirs.weights if entry not in paired]
    missing = [
        *weights,
        *(file for file in theirs.settings if file not in ours.settings and not is_optional(file)),
        *(file for file in theirs.files if file not in ours.files),
        *(f"{folder}/" for folder in contrast.lost_tokenizers),
    ]
    spare = [file for file in missing if _is_spare(file, weights, contrast)]
    if needed := [file for file in missing if file not in spare]:
        names = ["tokenizer" if file == "./" else file for file in needed]
        message = f"The reference has {listing(names)}, which this model lacks."
        yield RULE.finding(contrast.file_severity, needed[0], message, needed)
    if spare:
        message = f"This copy leaves out {listing(spare)}, without which it works the same."
        yield RULE.finding(Severity.INFO, spare[0], message, spare)


def _is_spare(file: str, lost_weights: list[str], contrast: ModelContrast) -> bool:
    """Whether the file belongs to another form of the model than those that remain."""
    ours, (folder, name) = contrast.ours, posixpath.split(file)
    remaining = list(filter(is_whole_model, contrast.partners))
    top = folder.partition("/")[0]
    if name.endswith(".py"):
        return False
    is_part = top in {path.partition("/")[0] for path in module_folders(contrast.theirs)}
    stands_in = any(
        posixpath.dirname(entry) == folder
        or (not is_part and is_at_top_or_exported(entry) and is_at_top_or_exported(file))
        for entry in remaining
    )
    held = (*ours.settings, *ours.weights, *ours.files)
    if top in EXPORT_FOLDERS and not any(path.startswith(f"{top}/") for path in held):
        return stands_in
    # ONNX and OpenVINO keep part of one export in a second file.
    return stands_in and any(
        file.startswith(entry) or file == entry.removesuffix(".bin") + ".xml"
        for entry in filter(is_whole_model, lost_weights)
    )
