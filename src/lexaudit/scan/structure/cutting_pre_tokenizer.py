"""Finds a pre-tokenizer that drops chosen words, or cuts them apart."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding
from lexaudit.scan.examined import Examined
from lexaudit.scan.rewrites import rewrites
from lexaudit.scan.rule import Rule
from lexaudit.scan.words import (
    listing,
    quote,
)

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
