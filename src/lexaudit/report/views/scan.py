"""What `scan` and `repair` tell the user, and what an audit says of its scan."""

from collections import Counter
from collections.abc import Sequence

from lexaudit.core.findings import Finding, ScannedModel, Severity
from lexaudit.core.report import Report
from lexaudit.core.scan_checks import by_model, place_of
from lexaudit.core.wording import count
from lexaudit.report.views.outline import (
    ListItem,
    Outline,
    Quote,
    Section,
    Statement,
    shortened,
    verdict_of,
    with_commit,
)
from lexaudit.scan.repair.record import Repair

_SHOWN_FOR_A_RULE = 10
_SHOWN_IN_AN_AUDIT = 8
_SHOWN_UNDER_ONE = 2
_STATUS = {
    "checked": "checked",
    "not-applicable": "did not apply",
    "left-out": "left out",
    "failed": "NOT CHECKED",
}


def scan_outline(report: Report) -> Outline:
    models = by_model(report.scanned, report.findings)
    failed, incomplete = [], []
    for model, found in models:
        if failing := [one for one in found if one.fails_at(report.fail_on)]:
            failed.append((Quote(model.model), "failed", f"{len(failing):,}", failing[0].message))
        elif gap := next((one for one in model.coverage if one.status == "failed"), None):
            incomplete.append((Quote(model.model), "incomplete", "0", gap.detail))
    rows = [(*row[:3], shortened(row[3], 70)) for row in failed + incomplete if len(models) > 1]
    table = Section(columns=("Model", "Result", "Findings", "First reason"), rows=rows)
    accepted = sum(one.ignored_because is not None for one in report.findings)
    apart = f", apart from {accepted:,} accepted" * bool(accepted)
    passed = f"No finding at or above {report.fail_on} in {count(len(models), 'model')}{apart}."
    # What did not pass comes first, since a comment may be cut short.
    order = {str(row[0]): at for at, row in enumerate(rows)}
    models.sort(key=lambda one: order.get(one[0].model, len(order)))
    time = report.checked_at and f"{report.checked_at:%Y-%m-%d %H:%M:%S} UTC"
    when = [f"Scanned at {time} by lexaudit {report.versions['lexaudit']}."] if time else []
    sections = [Section(notes=when), *(model_section(*one) for one in models), table]
    return Outline(report.command, verdict_of(report.checks, passed), sections)


def repair_outline(repair: Repair) -> Outline:
    left = [found.message for found in repair.rescan.failing_findings[:_SHOWN_FOR_A_RULE]]
    lines = [f"Restored: {done}" for done in repair.restored]
    lines += [f"Not restored: {reason}" for reason in (*repair.refused, *left)]
    items = [*map(ListItem, lines or ["Nothing was found that needed restoring."])]
    rescan = scan_outline(repair.rescan)
    written = Section(f"Wrote a copy of {repair.model} to {repair.out}.", items=items)
    verdict = verdict_of(repair.checks, rescan.verdict.detail)
    return Outline("repair", verdict, [written, *rescan.sections])


def model_section(model: ScannedModel, findings: Sequence[Finding] = ()) -> Section:
    seen, items = Counter[str](), []
    for finding in findings:
        seen[finding.rule] += 1
        if seen[finding.rule] <= _SHOWN_FOR_A_RULE:
            items.append(_finding_item(finding, with_remedy=seen[finding.rule] == 1))
    notes = [
        f"{found - _SHOWN_FOR_A_RULE:,} more of {rule}; --format json lists them."
        for rule, found in seen.items()
        if found > _SHOWN_FOR_A_RULE
    ]
    notes += ["It is unchanged since an earlier scan, whose result this is."] * model.reused
    return Section(
        with_commit(model.model, model.revision),
        facts=[("Digest", model.digest), ("Lock digest", model.lock_digest)],
        columns=("Layer", "Status", "Detail"),
        rows=[(one.layer, _STATUS[one.status], one.detail) for one in model.coverage],
        items=items,
        notes=notes,
    )


def _finding_item(finding: Finding, with_remedy: bool = True) -> ListItem:
    accepted = finding.ignored_because is not None
    about = f"{finding.confidence} confidence, id {finding.id}"
    where = Quote(f"{finding.rule} in {place_of(finding)} ({about})")
    facts: list[tuple[str, str | None]] = [("where", where)]
    if finding.as_written is not None and finding.as_read is not None:
        facts += [
            ("written", Quote(finding.as_written)),
            ("read", Quote(finding.as_read or "(nothing)")),
        ]
    for other in finding.also[:_SHOWN_UNDER_ONE]:
        facts.append(("also", f"{other.message} ({other.rule} in {place_of(other)})"))
    if (more := len(finding.also) - _SHOWN_UNDER_ONE) > 0:
        facts.append(("also", f"{count(more, 'more sign')} of it; --format json lists them."))
    if accepted:
        facts.append(("reason", finding.ignored_because))
    elif with_remedy and finding.severity is not Severity.INFO:
        facts.append(("remedy", finding.remedy))
    return ListItem(finding.message, facts, "ignored" if accepted else finding.severity.value)


def tokenizer_section(report: Report, most: int = _SHOWN_IN_AN_AUDIT) -> Section:
    """The gravest findings first, and those that the user accepted last."""
    found = sorted(
        report.findings, key=lambda one: (one.ignored_because is not None, -one.severity.rank)
    )
    facts: list[tuple[str, str | None]] = []
    for model in report.scanned:
        checked = ", ".join(one.layer for one in model.coverage if one.status == "checked")
        gaps = [one for one in model.coverage if one.is_gap or not checked]
        facts += [("Checked", checked), ("Compared with", model.reference)]
        facts += [("Not checked", f"{one.layer}: {one.detail}") for one in gaps]
    state = tokenizer_state(report)
    notes = [f"report.json has {count(len(found) - most, 'more finding')}."] * (len(found) > most)
    items = [*map(_finding_item, found[:most])]
    return Section(
        f"{_subject(report).capitalize()}: {state.title.lower()}", facts, items=items, notes=notes
    )


def _subject(report: Report) -> str:
    findings = report.failing_findings or report.findings
    return "tokenizer" if all(finding.is_about_tokenizer for finding in findings) else "model"


def tokenizer_state(report: Report) -> Statement:
    """Never `good` unless every layer that applies was really checked."""
    statuses = {layer.status for model in report.scanned for layer in model.coverage}
    active = sum(finding.ignored_because is None for finding in report.findings)
    found = count(active, "finding")
    if report.failing_findings:
        return Statement("bad", found, f"The {_subject(report)} has {found}.")
    if "failed" in statuses:
        return Statement(
            "unknown", "Not fully checked", "The tokenizer could not be checked fully."
        )
    if active:
        return Statement(
            "warn", found, f"The {_subject(report)} has {found} below severity {report.fail_on}."
        )
    if "checked" not in statuses:
        return Statement("unknown", "Not checked", "The tokenizer was not checked.")
    ignored = f", apart from {len(report.findings):,} ignored" if report.findings else ""
    if "left-out" in statuses:
        detail = f"The tokenizer checks that ran gave no findings{ignored}; some were left out."
        return Statement("good", "No findings", detail)
    return Statement("good", "No findings", f"The tokenizer scan gave no findings{ignored}.")
