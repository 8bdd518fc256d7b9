"""Finds changed class names, which can invert a classifier whose weights are untouched."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    quote,
)
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.reading.settings import labels_of

RULE = Rule(
    "labels-changed", "The class names differ", "Restore id2label and label2id in config.json."
)


def check(contrast: Contrast) -> Iterator[Finding]:
    view = contrast.examined.view
    ours, theirs = labels_of(view), contrast.snapshot.labels
    # A base model has no classes of its own, and a tokenizer saved alone has no config.json.
    if not view.model_config or all(name.startswith("LABEL_") for name in theirs.values()):
        return
    renamed = [
        (name, ours.get(id, f"LABEL_{id}")) for id, name in theirs.items() if ours.get(id) != name
    ]
    if renamed:
        before, now = renamed[0]
        exchanged = any(name in theirs.values() for _, name in renamed[:100])
        message = (
            f"The class that {contrast.against} calls {quote(before)} is reported as {quote(now)}."
        )
        tokens = [name for pair in renamed for name in pair]
        yield RULE.finding(
            Severity.HIGH if exchanged else Severity.MEDIUM,
            view.model_config_file,
            message,
            tokens,
            written=before,
            read=now,
        )
