"""How each model of a scan came out, in the words that its formats share."""

from collections import defaultdict
from typing import NamedTuple

from lexaudit.core.findings import Finding, ScannedModel
from lexaudit.core.report import Report
from lexaudit.core.wording import count


class ModelOutcome(NamedTuple):
    model: str
    result: str
    failing: int
    reason: str
    """The first failing finding, or else what could not be checked."""


def findings_by_model(report: Report) -> dict[str, list[Finding]]:
    by_model = defaultdict(list)
    for finding in report.findings:
        by_model[finding.model].append(finding)
    return by_model


def not_passed(report: Report) -> list[ModelOutcome]:
    """The models that failed, and then those that could not be checked in full."""
    failing: dict[str, list[Finding]] = {}
    for finding in report.failing_findings:
        failing.setdefault(finding.model, []).append(finding)
    rows = [ModelOutcome(name, "failed", len(all), all[0].message) for name, all in failing.items()]
    gaps = (model for model in report.scanned if not model.complete and model.model not in failing)
    return rows + [ModelOutcome(model.model, "incomplete", 0, _gap(model)) for model in gaps]


def _gap(model: ScannedModel) -> str:
    return next(layer.detail for layer in model.coverage if layer.status == "failed")


def scan_verdict(report: Report) -> tuple[str, str]:
    """A word, and the rest of its sentence."""
    failing = report.failing_findings
    unchecked = sum(not model.complete for model in report.scanned)
    gap = f"{count(unchecked, 'model')} could not be checked in full"
    if failing:
        models = count(len({finding.model for finding in failing}), "model")
        found = f"{count(len(failing), 'finding')} at or above {report.fail_on} in {models}"
        return "Failed", f"{found}{f'; {gap}' if unchecked else ''}."
    if unchecked:
        return "Incomplete", f"{gap}."
    accepted = sum(finding.ignored_because is not None for finding in report.findings)
    models = count(len(report.scanned), "model")
    apart = f", apart from {accepted:,} accepted" if accepted else ""
    return "Passed", f"no finding at or above {report.fail_on} in {models}{apart}."


def place_of(finding: Finding) -> str:
    return f"{finding.file}:{finding.line}" if finding.line else finding.file
