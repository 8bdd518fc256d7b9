"""Finds a pre-tokenizer that drops chosen words, or cuts them apart."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    listing,
    quote,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.rewrites import rewrites

RULE = Rule(
    "cutting-pre-tokenizer",
    "The pre-tokenizer drops or cuts words",
    "Remove the step, or run `lexaudit repair`.",
)


def check(examined: Examined) -> Iterator[Finding]:
    for file, step in examined.steps("pre_tokenizer"):
        if found := rewrites(examined, "pre_tokenizer", step):
            message = (
                f"The pre-tokenizer singles out {listing(found.words)}: {quote(found.written)} is "
                f"read as {found.quoted_result}."
            )
            yield RULE.finding(
                found.severity, file, message, found.words, written=found.written, read=found.result
            )
