"""JUnit XML, in the form that Jenkins' junit-10.xsd allows and GitLab reads."""

import re
from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lexaudit.core.checks import Check, Result
from lexaudit.core.printable import printable
from lexaudit.report.formats.terminal import render_text
from lexaudit.report.views.outline import Outline

_ELEMENTS = {"failed": "failure", "incomplete": "error", "skipped": "skipped"}


def render_junit(result: Result, outline: Outline) -> str:
    return _suite(outline.command, result.checks, render_text(outline))


def render_error_junit(command: str, error: Exception) -> str:
    """For a command that stopped with no result."""
    return _suite(
        command, [Check(name="the command ran", status="incomplete", sentence=str(error))]
    )


def _suite(command: str, checks: Iterable[Check], summary: str = "") -> str:
    checks = list(checks)
    counts = Counter(check.status for check in checks)
    totals = {
        "name": f"lexaudit {command}",
        "tests": str(len(checks)),
        "failures": str(counts["failed"]),
        "errors": str(counts["incomplete"]),
        "time": "0",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, skipped=str(counts["skipped"]))
    for check in checks:
        name = _inert([check.name])
        case = SubElement(suite, "testcase", classname=f"lexaudit.{command}", name=name, time="0")
        if check.status != "passed":
            # GitLab shows the text and not the message, so the reason is in both.
            result = SubElement(case, _ELEMENTS[check.status], message=_inert([check.sentence]))
            result.text = _inert([check.sentence, *check.details])
    if summary:
        SubElement(suite, "system-out").text = _inert(summary.split("\n"))
    indent(root)
    # ASCII is UTF-8 too, whatever the encoding of standard output.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}'


def _inert(lines: Iterable[str]) -> str:
    """With no character that XML forbids, and no `[[ATTACHMENT|path]]` for a reporter to obey."""
    return re.sub(r"\[(?=\[\w+\|)", "[ ", "\n".join(map(printable, lines)))
