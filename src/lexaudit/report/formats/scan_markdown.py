"""A scan's report as a pull-request comment. Its size is bounded, to fit GitHub's limit."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, ScannedModel
from lexaudit.core.report import Report
from lexaudit.core.wording import count
from lexaudit.report.formats.markdown_text import code, prose
from lexaudit.report.views.scan_outcomes import (
    findings_by_model,
    not_passed,
    place_of,
    scan_verdict,
)

_SIGNS = {"Failed": "❌", "Incomplete": "❔", "Passed": "✅"}
_FINDINGS_SHOWN = 10
_MOST_CHARACTERS = 60_000


def render_scan_markdown(report: Report) -> str:
    word, sentence = scan_verdict(report)
    lines, size = (
        [f"## {_SIGNS[word]} lexaudit scan: {word}", "", sentence[0].upper() + sentence[1:]],
        0,
    )
    for line in _details(report):
        if (size := size + len(line) + 1) > _MOST_CHARACTERS:
            lines += ["", "The rest is too long for a comment; `--format json` has all of it."]
            break
        lines.append(line)
    return "\n".join(lines) + "\n"


def _details(report: Report) -> Iterator[str]:
    rows, by_model = not_passed(report), findings_by_model(report)
    if rows and len(report.scanned) > 1:
        yield from ("", "| Model | Result | Failing findings |", "| --- | --- | --- |")
        for row in rows:
            name = code(row.model).replace("|", "\\|")
            yield f"| {name} | {row.result} | {row.failing:,} |"
    order = {row.model: place for place, row in enumerate(rows)}
    quiet = 0
    for model in sorted(report.scanned, key=lambda model: order.get(model.model, len(order))):
        told = list(_model(model, by_model[model.model]))
        if told or len(report.scanned) == 1:
            commit = f" at {code(model.revision)}" if model.revision else ""
            yield from ("", f"### {code(model.model)}{commit}", "", *told)
        quiet += not told
    if quiet and len(report.scanned) > 1:
        yield from ("", f"{count(quiet, 'model')} had nothing to report.")


def _model(model: ScannedModel, findings: list[Finding]) -> Iterator[str]:
    for one in findings[:_FINDINGS_SHOWN]:
        level = one.severity if one.ignored_because is None else "accepted"
        reason = "" if one.ignored_because is None else f" Reason: {prose(one.ignored_because)}"
        where = f"{code(one.rule)} in {code(place_of(one))}, id {code(one.id)}"
        yield f"- **{level}** {prose(one.message)} ({where}){reason}"
    if len(findings) > _FINDINGS_SHOWN:
        yield f"- and {count(len(findings) - _FINDINGS_SHOWN, 'more finding')}"
    for layer in model.coverage:
        if layer.is_gap:
            yield f"- Not checked: {layer.layer}: {prose(layer.detail)}"
