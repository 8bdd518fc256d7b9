"""Finds a normalizer that changes words, and not just their case, accents or spacing."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding
from lexaudit.scan.examined import Examined
from lexaudit.scan.rewrites import rewrites
from lexaudit.scan.rule import Rule
from lexaudit.scan.words import (
    quote,
)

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
