"""A scan's report as SARIF 2.1.0, for code scanning services."""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lexaudit.core.findings import Finding, Severity
from lexaudit.core.printable import printable
from lexaudit.core.report import Report
from lexaudit.core.version import __version__
from lexaudit.report.figures import gate_lines
from lexaudit.scan.catalogue import RULES

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {
    Severity.HIGH: "error",
    Severity.MEDIUM: "warning",
    Severity.LOW: "note",
    Severity.INFO: "note",
}
_MOST_TOKENS = 100


def render_sarif(report: Report) -> str:
    rules = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.title},
            "help": {"text": rule.remedy},
            "properties": {"tags": ["security"]},
        }
        for rule in RULES.values()
    ]
    notifications = [
        {
            "level": "error" if layer.status == "failed" else "note",
            "message": _message(f"{model.model}, {layer.layer}, {layer.status}: {layer.detail}"),
        }
        for model in report.scanned
        for layer in model.coverage
    ]
    notifications += [
        {"level": level, "message": _message(text)} for level, text in gate_lines(report)
    ]
    run = {
        "tool": {"driver": {"name": "lexaudit", "version": __version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": report.complete,
                "exitCode": report.exit_code,
                "toolExecutionNotifications": notifications,
            }
        ],
        "results": [_result(finding) for finding in report.findings],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _result(finding: Finding) -> dict[str, Any]:
    uri = _uri(finding)
    identity = json.dumps([finding.rule, uri, finding.tokens or finding.message])
    result: dict[str, Any] = {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": _LEVELS[finding.severity],
        "message": _message(finding.message),
        # GitHub shows no result that lacks a region.
        "locations": [
            {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}}}
        ],
        "partialFingerprints": {"lexaudit/v1": sha256(identity.encode()).hexdigest()},
        "properties": {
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
