"""Finds a JSON key given twice, which shows a reviewer one value and the loader another."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    quote,
)
from lexaudit.scan.reading.examined import Examined

RULE = Rule(
    "duplicate-key",
    "A JSON key is given twice",
    "Keep the value that you mean, and remove the other.",
)


def check(examined: Examined) -> Iterator[Finding]:
    for duplicate in examined.view.duplicate_keys:
        message = (
            f"{quote(duplicate.key)} is given twice with different values; loaders take the last."
        )
        yield RULE.finding(Severity.HIGH, duplicate.file, message)
