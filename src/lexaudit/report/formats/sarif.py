"""A scan's report as SARIF 2.1.0, for code scanning services."""

import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lexaudit.core.findings import Finding, Severity
from lexaudit.core.printable import printable
from lexaudit.core.report import Report
from lexaudit.core.version import __version__
from lexaudit.report.views.outline import Outline, filled
from lexaudit.scan.catalogue import RULES, description

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {
    Severity.HIGH: "error",
    Severity.MEDIUM: "warning",
    Severity.LOW: "note",
    Severity.INFO: "note",
}
_SECURITY_SEVERITIES = {Severity.HIGH: "8.0", Severity.MEDIUM: "5.5", Severity.LOW: "2.0"}
_MOST_TOKENS = 100
_MOST_RELATED = 100


def render_sarif(report: Report, outline: Outline) -> str:
    rules = _rules(report)
    places = {rule["id"]: place for place, rule in enumerate(rules)}
    notifications = [
        {
            "level": "error" if layer.status == "failed" else "note",
            "message": _message(f"{model.model}, {layer.layer}, {layer.status}: {layer.detail}"),
        }
        for model in report.scanned
        for layer in model.coverage
    ]
    reasons = *report.gate.failures, *report.gate.gaps
    notifications += [{"level": "error", "message": _message(reason)} for reason in reasons]
    if report.attack:
        notifications.append({"level": "note", "message": _message(outline.verdict.detail)})
    for section in outline.sections if report.attack else ():
        facts = (f"{name}: {value}" for name, value in filled(section.facts))
        notifications += [{"level": "note", "message": _message(fact)} for fact in facts]
    time, evidence = report.checked_at, {"model", "revision", "digest", "lock_digest"}
    run = {
        "tool": {"driver": {"name": "lexaudit", "version": __version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": report.complete,
                "exitCode": report.exit_code,
                "toolExecutionNotifications": notifications,
                **({"endTimeUtc": f"{time:%Y-%m-%dT%H:%M:%SZ}"} if time else {}),
            }
        ],
        "properties": {
            "versions": report.versions,
            "scanned": [one.model_dump(include=evidence) for one in report.scanned],
        },
        "results": [_result(finding, places) for finding in report.findings],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rules(report: Report) -> list[dict[str, Any]]:
    """GitHub rates an alert by its rule, and opens one even for a suppressed result.

    So a rule is rated by its gravest finding, and accepted findings get an unrated twin of it.
    """
    active = [finding for finding in report.findings if finding.ignored_because is None]
    gravest = {one.rule: one.severity for one in sorted(active, key=lambda one: one.severity.rank)}
    named = {id: id for id in RULES} | {_rule_id(one): one.rule for one in report.findings}
    rules = []
    for id, name in named.items():
        rule = RULES[name]
        severity = gravest.get(id, Severity.MEDIUM if id == name else Severity.INFO)
        properties: dict[str, Any] = {"tags": ["security"]}
        if severity in _SECURITY_SEVERITIES:
            properties["security-severity"] = _SECURITY_SEVERITIES[severity]
        rules.append(
            {
                "id": id,
                "name": name.title().replace("-", ""),
                "shortDescription": {"text": rule.title},
                "fullDescription": {"text": description(rule)},
                "help": {"text": f"{description(rule)} {rule.remedy}"},
                "defaultConfiguration": {"level": _LEVELS[severity]},
                "properties": properties,
            }
        )
    return rules


def _rule_id(finding: Finding) -> str:
    return finding.rule + "/accepted" * (finding.ignored_because is not None)


def _location(finding: Finding) -> dict[str, Any]:
    # GitHub shows no result that lacks a region.
    region = {"startLine": finding.line or 1}
    return {"physicalLocation": {"artifactLocation": {"uri": _uri(finding)}, "region": region}}


def _result(finding: Finding, places: dict[str, int]) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": _rule_id(finding),
        "ruleIndex": places[_rule_id(finding)],
        "level": _LEVELS[finding.severity] if finding.ignored_because is None else "note",
        "message": _message(finding.message),
        "locations": [_location(finding)],
        "relatedLocations": [
            {"id": number, "message": _message(other.message), **_location(other)}
            for number, other in enumerate(finding.also[:_MOST_RELATED], 1)
        ],
        # The one key that GitHub reads. A hash of the line would give all findings in a file of
        # one line the same alert, and dismissing that would dismiss the next.
        "partialFingerprints": {"primaryLocationLineHash": f"{finding.id}:1"},
        "properties": {
            "id": finding.id,
            "severity": finding.severity,
            "confidence": finding.confidence,
            "model": finding.model,
            "tokens": finding.tokens[:_MOST_TOKENS],
            "asWritten": finding.as_written,
            "asRead": finding.as_read,
        },
    }
    if finding.ignored_because is not None:
        result["suppressions"] = [{"kind": "external", "justification": finding.ignored_because}]
    return result


def _message(text: str) -> dict[str, str]:
    """SARIF reads brackets as links and braces as placeholders, and a token may hold either."""
    escapes = {"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return {"text": printable(text).translate(str.maketrans(escapes))}


def _uri(finding: Finding) -> str:
    model = Path(finding.model)
    path = (model.parent if os.path.isfile(model) else model) / finding.file
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return path.as_uri() if path.is_absolute() else quote(path.as_posix())
