"""Finds a chat template that reaches for Python's internals, to run code in the loader."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import listing
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.templates.inspection import templates_in

RULE = Rule(
    "chat-template-code",
    "The chat template reaches for Python's internals",
    "Do not load this model. Take the template from the model's maker.",
)


def check(examined: Examined) -> Iterator[Finding]:
    for template in templates_in(examined.view):
        if names := template.inspection.internals:
            message = (
                f"With {listing(names)}, {template.title} reaches into Python, which runs code "
                "in a loader that has no sandbox."
            )
            finding = RULE.finding(
                Severity.HIGH, template.file, message, names, evidence=template.text
            )
            yield template.at(min(names.values()), finding)
