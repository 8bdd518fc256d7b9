"""A scan's report for the terminal."""

from collections import Counter
from collections.abc import Iterator

from lexaudit.core.findings import Finding, ScannedModel, Severity
from lexaudit.core.printable import printable
from lexaudit.core.report import Report
from lexaudit.core.wording import count
from lexaudit.report.views.scan_outcomes import (
    findings_by_model,
    not_passed,
    place_of,
    scan_verdict,
)
from lexaudit.scan.repair.record import Repair

_SHOWN_FOR_A_RULE = 10
_SHOWN_UNDER_ONE = 2
_LONGEST_REASON = 70
_STATUS = {
    "checked": "checked",
    "not-applicable": "did not apply",
    "left-out": "left out",
    "failed": "NOT CHECKED",
}


def render_scan(report: Report) -> str:
    by_model, (word, sentence) = findings_by_model(report), scan_verdict(report)
    lines = [line for model in report.scanned for line in _model(model, by_model[model.model])]
    if report.checked_at:
        time = f"{report.checked_at:%Y-%m-%d %H:%M:%S} UTC"
        lines.insert(0, f"Scanned at {time} by lexaudit {report.versions['lexaudit']}.")
        lines.insert(1, "")
    return "\n".join(map(printable, [*lines, *_table(report), f"{word.upper()}: {sentence}"]))


def render_repair(repair: Repair) -> str:
    lines = [f"Wrote a copy of {repair.model} to {repair.out}."]
    lines += [f"  Restored: {done}" for done in repair.restored]
    lines += [f"  Not restored: {reason}" for reason in repair.refused]
    lines += [
        f"  Not restored: {found.message}"
        for found in repair.rescan.failing_findings[:_SHOWN_FOR_A_RULE]
    ]
    if len(lines) == 1:
        lines.append("  Nothing was found that needed restoring.")
    kept = ["FAILED: the copy still holds a labelled test backdoor."] * repair.still_planted
    return "\n".join([*map(printable, lines), "", render_scan(repair.rescan), *kept])


def _model(model: ScannedModel, findings: list[Finding]) -> Iterator[str]:
    commit = f" (commit {model.revision})" if model.revision else ""
    yield model.model + commit + " (unchanged since an earlier scan)" * model.reused
    for name, digest in (("digest", model.digest), ("lock digest", model.lock_digest)):
        if digest:
            yield f"  {name:<11} {digest}"
    for layer in model.coverage:
        yield f"  {layer.layer:<11} {_STATUS[layer.status]:<14} {layer.detail}"
    seen: Counter[str] = Counter()
    for finding in findings:
        seen[finding.rule] += 1
        if seen[finding.rule] <= _SHOWN_FOR_A_RULE:
            yield from _finding(finding, first=seen[finding.rule] == 1)
    for rule, found in seen.items():
        if found > _SHOWN_FOR_A_RULE:
            yield ""
            yield f"  {found - _SHOWN_FOR_A_RULE:,} more of {rule}; --format json lists them."
    yield ""


def _finding(finding: Finding, first: bool) -> Iterator[str]:
    level = finding.severity.upper() if finding.ignored_because is None else "IGNORED"
    yield ""
    about = f"{finding.confidence} confidence, id {finding.id}"
    yield f"  {level} {finding.rule} in {place_of(finding)} ({about})"
    yield f"    {finding.message}"
    if finding.as_written is not None and finding.as_read is not None:
        yield f"    written: {finding.as_written}"
        yield f"    read:    {finding.as_read}"
    for other in finding.also[:_SHOWN_UNDER_ONE]:
        yield f"    also:    {other.message} ({other.rule} in {place_of(other)})"
    if (more := len(finding.also) - _SHOWN_UNDER_ONE) > 0:
        yield f"    also:    {count(more, 'more sign')} of it; --format json lists them."
    if finding.ignored_because is not None:
        yield f"    reason:  {finding.ignored_because}"
    elif first and finding.severity is not Severity.INFO:
        yield f"    remedy:  {finding.remedy}"


def _table(report: Report) -> Iterator[str]:
    """Of several models, those that did not pass."""
    rows = not_passed(report)
    if not rows or len(report.scanned) < 2:
        return
    names = [printable(row.model) for row in rows]
    width = max(map(len, ["Model", *names]))
    yield f"{'Model':<{width}}  Result      Findings  First reason"
    for name, row in zip(names, rows, strict=True):
        reason = row.reason[:_LONGEST_REASON] + "…" * (len(row.reason) > _LONGEST_REASON)
        yield f"{name:<{width}}  {row.result:<10}  {row.failing:>8,}  {reason}"
    yield ""
