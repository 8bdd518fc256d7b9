"""Finds tokens that are gone, whose words are now cut into unfamiliar pieces."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    name_tokens,
)
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.reading.difference import id_changes, merge_changes, rescored

RULE = Rule("tokens-removed", "Tokens are missing")


def check(contrast: Contrast) -> Iterator[Finding]:
    ours = contrast.ours
    if removed := contrast.ids.removed:
        message = (
            f"The vocabulary lacks {name_tokens(removed, ours.spelling)}, which "
            f"{contrast.against} has."
        )
        yield RULE.finding(Severity.HIGH, ours.file, message, removed)
    present = {vocabulary.file: vocabulary for vocabulary in contrast.examined.view.vocabularies}
    for stored in contrast.snapshot.vocabularies[1:]:
        theirs, other = stored.vocabulary, present.get(stored.file)
        if other is None:
            yield RULE.finding(
                Severity.MEDIUM,
                stored.file,
                f"{stored.file}, which {contrast.against} has, is missing.",
            )
            continue
        changes = id_changes(other.id_of, theirs.id_of)
        tokens = [
            *changes.removed,
            *changes.new,
            *changes.moved,
            *rescored(other, theirs, 1e-4),
            *merge_changes(other.merges, theirs.merges).results,
        ]
        if tokens:
            message = (
                f"{stored.file} differs from that of {contrast.against} in "
                f"{name_tokens(tokens, other.spelling)}."
            )
            yield RULE.finding(Severity.HIGH, stored.file, message, tokens)
