"""Finds a normalizer that changes words, and not just their case, accents or spacing."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    quote,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.rewrites import rewrites

RULE = Rule(
    "rewriting-normalizer",
    "The normalizer rewrites text",
    "Remove the step, or run `lexaudit repair`.",
)


def check(examined: Examined) -> Iterator[Finding]:
    for file, step in examined.steps("normalizer"):
        if found := rewrites(examined, "normalizer", step):
            message = (
                f"{quote(found.written)} is read as {found.quoted_result}: the normalizer "
                "rewrites it."
            )
            yield RULE.finding(
                found.severity, file, message, found.words, written=found.written, read=found.result
            )
