"""Finds a label map that was edited on one side only."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    quote,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.settings import labels_of

RULE = Rule(
    "labels-disagree",
    "id2label and label2id disagree",
    "Check the classes on known examples, and correct config.json.",
)


def check(examined: Examined) -> Iterator[Finding]:
    names, ids = labels_of(examined.view), examined.view.model_config.get("label2id")
    if not isinstance(ids, dict) or set(ids) != set(names.values()) or len(ids) != len(names):
        return
    meant = {str(id): name for name, id in ids.items()}
    if wrong := [(meant[id], name) for id, name in names.items() if meant.get(id, name) != name]:
        message = (
            f"The class that label2id calls {quote(wrong[0][0])} is reported as "
            f"{quote(wrong[0][1])}."
        )
        yield RULE.finding(
            Severity.HIGH,
            examined.view.model_config_file,
            message,
            [name for _, name in wrong],
            written=wrong[0][0],
            read=wrong[0][1],
        )
