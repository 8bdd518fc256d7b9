"""The report as a pull-request comment. Its size is bounded, to fit GitHub's limit."""

from collections.abc import Iterator

from lexaudit.core.report import Report
from lexaudit.core.wording import count
from lexaudit.report.formats.markdown_text import code, prose
from lexaudit.report.formats.scan_markdown import render_scan_markdown
from lexaudit.report.views.figures import (
    class_lines,
    class_title,
    figures,
    model_title,
    skipped_lines,
    top_word_lines,
)
from lexaudit.report.views.flips import telling_flips
from lexaudit.report.views.verdict import next_steps, ranked_findings, tokenizer_state, verdict

_FINDINGS_SHOWN = 15
_FLIPS_SHOWN = 5
_LONGEST_VERDICT = 3000
SIGNS = {"bad": "❌", "warn": "⚠️", "good": "✅", "unknown": "❔"}


def render_markdown(report: Report) -> str:
    if report.command == "scan":
        return render_scan_markdown(report)
    overall = verdict(report)
    blocks = [
        f"## {SIGNS[overall.tone]} lexaudit {report.command}: {overall.title}",
        f"Model: {code(model_title(report))}",
        prose(overall.detail, _LONGEST_VERDICT),
    ]
    if attack := report.attack:
        rows = (f"| {prose(name)} | {value} |" for name, value in figures(attack, report.queries))
        blocks.append("\n".join(["| Measure | Result |", "| --- | --- |", *rows]))
    blocks += [f"### Tokenizer: {tokenizer_state(report).title.lower()}", *_tokenizer(report)]
    if attack:
        lists = {
            class_title(attack): [
                f"- {code(label)}: {rate}" for label, rate in class_lines(report)
            ],
            "Example flips": [
                f"- Row {flip.row.index}, {code(flip.change)}: {code(flip.inline())}"
                for flip in telling_flips(report, _FLIPS_SHOWN)
            ],
            "Words that pull hardest": [
                f"- {code(label)}: {code(words)}" for label, words in top_word_lines(attack)
            ],
            "Untried or skipped": [f"- {prose(line)}" for line in skipped_lines(attack)],
        }
        blocks += [f"### {title}\n\n" + "\n".join(items) for title, items in lists.items() if items]
    steps = (f"{number}. {step}" for number, step in enumerate(next_steps(report), 1))
    return "\n\n".join([*blocks, "### What to do next", "\n".join(steps)]) + "\n"


def _tokenizer(report: Report) -> Iterator[str]:
    findings = ranked_findings(report)
    items = [
        f"- **{'ignored' if one.ignored_because is not None else one.severity}** "
        f"{prose(one.message)} ({code(one.file)})"
        for one in findings[:_FINDINGS_SHOWN]
    ]
    if len(findings) > _FINDINGS_SHOWN:
        items.append(
            f"- and {count(len(findings) - _FINDINGS_SHOWN, 'more finding')} in the report"
        )
    gaps = [
        f"- Not checked: {prose(layer.layer)}: {prose(layer.detail)}"
        for model in report.scanned
        for layer in model.coverage
        if layer.is_gap
    ]
    yield "\n".join([*items, *gaps[:_FINDINGS_SHOWN]]) or tokenizer_state(report).detail
