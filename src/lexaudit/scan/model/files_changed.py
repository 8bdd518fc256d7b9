"""Finds files that are new or changed, unless they are of a kind that no loader reads."""

import posixpath
from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import listing
from lexaudit.scan.model.contrast import ModelContrast
from lexaudit.scan.model.loaded_settings import is_optional

RULE = Rule(
    "files-changed",
    "A file is new or differs",
    "If the change is meant, lock the model again; otherwise remove or restore the file.",
)


def check(contrast: ModelContrast) -> Iterator[Finding]:
    ours, theirs = contrast.ours, contrast.theirs
    new = [
        *(file for file in ours.settings if file not in theirs.settings and not is_optional(file)),
        *(entry for entry in ours.weights if entry not in contrast.partners),
        *(
            file
            for file in ours.files
            if file not in theirs.files and file not in contrast.unrecorded
        ),
        *contrast.new_tokenizers,
    ]
    if adapter := [file for file in new if posixpath.basename(file).startswith("adapter_")]:
        message = f"The reference lacks {listing(adapter)}: an adapter, which loaders apply."
        severity = contrast.file_severity if contrast.unjudged else Severity.HIGH
        yield RULE.finding(
            severity, adapter[0], message, adapter, evidence=_content_of(contrast, adapter)
        )
    if contrast.unjudged:
        return
    if others := [file for file in new if file not in adapter]:
        message = f"The reference lacks {listing(others)}, which a loader may read."
        yield RULE.finding(
            contrast.file_severity,
            others[0],
            message,
            others,
            evidence=_content_of(contrast, others),
        )
    for file in ours.files:
        if file in theirs.files and ours.files[file] != theirs.files[file]:
            message = f"{file} differs from the reference's."
            yield RULE.finding(Severity.MEDIUM, file, message, [file], evidence=ours.files[file])


def _content_of(contrast: ModelContrast, files: list[str]) -> list[object] | None:
    """What the files hold. Beside a fine-tuned child's parent, that is not worth a download."""
    ours = contrast.ours
    if contrast.file_severity is Severity.LOW:
        return None
    return [
        ours.weights[file].identity
        if file in ours.weights
        else ours.settings.get(file) or ours.files.get(file)
        for file in files
    ]
