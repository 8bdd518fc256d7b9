"""JUnit XML, in the form that Jenkins' junit-10.xsd allows and GitLab reads."""

import re
from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lexaudit.core.printable import printable
from lexaudit.core.report import Report
from lexaudit.report.formats.terminal import render_text
from lexaudit.report.views.checks import GateCheck, report_checks


def render_junit(command: str, checks: Iterable[GateCheck], summary: str = "") -> str:
    checks = list(checks)
    counts = Counter(check.status for check in checks)
    totals = {
        "name": f"lexaudit {command}",
        "tests": str(len(checks)),
        "failures": str(counts["failure"]),
        "errors": str(counts["error"]),
        "time": "0",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, skipped=str(counts["skipped"]))
    for check in checks:
        name = _inert([check.name])
        case = SubElement(suite, "testcase", classname=f"lexaudit.{command}", name=name, time="0")
        if check.status != "passed":
            # GitLab shows the text and not the message, so the reason is in both.
            result = SubElement(case, check.status, message=_inert(check.lines[:1]))
            result.text = _inert(check.lines)
    if summary:
        SubElement(suite, "system-out").text = _inert(summary.split("\n"))
    indent(root)
    # ASCII is UTF-8 too, whatever the encoding of standard output.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}'


def render_report_junit(report: Report) -> str:
    return render_junit(report.command, report_checks(report), render_text(report))


def render_error_junit(command: str, error: Exception) -> str:
    """For a command that stopped with no result."""
    return render_junit(command, [GateCheck("the command ran", "error", (str(error),))])


def _inert(lines: Iterable[str]) -> str:
    """With no character that XML forbids, and no `[[ATTACHMENT|path]]` for a reporter to obey."""
    return re.sub(r"\[(?=\[\w+\|)", "[ ", "\n".join(map(printable, lines)))
