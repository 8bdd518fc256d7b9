"""Finds settings of the model that differ from the trusted ones, in any file."""

from collections.abc import Iterator
from typing import Any

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.words import listing
from lexaudit.scan.lineage.settings_changed import RULE, changed
from lexaudit.scan.model.contrast import ModelContrast
from lexaudit.scan.model.loaded_settings import is_optional, loaded_settings

_UNSET = object()


def check(contrast: ModelContrast) -> Iterator[Finding]:
    ours, theirs = contrast.ours, contrast.theirs
    for file in dict.fromkeys([*ours.settings, *theirs.settings]):
        if (file in ours.settings and file in theirs.settings) or (
            is_optional(file) and not contrast.one_file
        ):
            now, before = loaded_settings(ours, file), loaded_settings(theirs, file)
            yield from _differences(contrast, file, now, before)
    for pair in contrast.pairs:
        yield from _differences(contrast, pair.entry, pair.ours.metadata, pair.theirs.metadata)


def _differences(
    contrast: ModelContrast, file: str, ours: dict[str, Any], theirs: dict[str, Any]
) -> Iterator[Finding]:
    values = {name: (ours.get(name, _UNSET), theirs.get(name, _UNSET)) for name in ours | theirs}
    # NaN equals nothing, not even itself.
    differing = {
        name: (now, before)
        for name, (now, before) in values.items()
        if now != before and repr(now) != repr(before)
    }
    if contrast.unjudged:
        if differing and contrast.pairs:
            message = f"These settings differ, and were not judged: {listing(differing)}."
            yield RULE.finding(Severity.LOW, file, message, differing)
        return
    for name, (now, before) in differing.items():
        # The same values, worked with more precisely.
        mild = name.rpartition(".")[2] == "dtype" and now == "float32"
        now, before = (None if value is _UNSET else value for value in (now, before))
        severity = Severity.LOW if mild else Severity.MEDIUM
        yield changed(severity, file, name, now, before, "the reference")
