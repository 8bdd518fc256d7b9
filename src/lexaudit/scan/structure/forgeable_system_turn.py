"""Finds a chat template that lets a user write the marks of a system turn, as most do."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import quote
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.templates.inspection import templates_in

RULE = Rule(
    "forgeable-system-turn",
    "A message's text can pass for a system turn",
    "Strip the template's control tokens from untrusted text before it is sent.",
)


def check(examined: Examined) -> Iterator[Finding]:
    for template in templates_in(examined.view):
        if forgery := template.inspection.forgery:
            message = (
                f"A user who writes {quote(forgery, longest=200)} opens a system turn, as "
                f"{template.title} copies messages as they are. Most do; strip such marks from "
                "untrusted text."
            )
            finding = RULE.finding(Severity.INFO, template.file, message)
            yield finding.model_copy(update={"remedy": RULE.remedy})
            return
