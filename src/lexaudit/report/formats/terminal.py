"""The summary that `audit` and `attack` print."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from lexaudit.core.printable import printable
from lexaudit.core.report import Report
from lexaudit.core.wording import count
from lexaudit.report.views.figures import (
    class_lines,
    class_title,
    figures,
    model_title,
    shown_methods,
    skipped_lines,
    top_word_lines,
)
from lexaudit.report.views.flips import telling_flips
from lexaudit.report.views.scan import render_scan
from lexaudit.report.views.verdict import (
    method_title,
    next_steps,
    ranked_findings,
    tokenizer_state,
    verdict,
)

_WIDTH = 100
_FINDINGS_SHOWN = 8
_FLIPS_SHOWN = 3


def render_text(report: Report) -> str:
    return render_scan(report) if report.command == "scan" else render_summary(report)


def render_summary(report: Report) -> str:
    overall = verdict(report)
    sections = [
        wrap(f"lexaudit {report.command} of {model_title(report)}", ""),
        wrap(f"{overall.title.upper()}. {overall.detail}", ""),
        section(f"Tokenizer: {tokenizer_state(report).title.lower()}", _tokenizer(report)),
    ]
    if attack := report.attack:
        method = ", ".join(method_title(one.method).lower() for one in shown_methods(attack))
        sections.append(section(f"Decisions ({method})", columns(figures(attack, report.queries))))
        parts = {
            class_title(attack): columns(class_lines(report)),
            "Example flips, with each edit as [before -> after]": list(_flips(report)),
            "Words that pull hardest towards each class": columns(top_word_lines(attack)),
            "Observations": [wrap(note) for method in attack.methods for note in method.notes],
            "Untried or skipped": [wrap(line) for line in skipped_lines(attack)],
        }
        sections += [section(title, lines) for title, lines in parts.items() if lines]
    steps = (wrap(step, f"  {number}. ") for number, step in enumerate(next_steps(report), 1))
    return "\n\n".join([*sections, section("What to do next", steps)])


def _tokenizer(report: Report) -> Iterator[str]:
    findings = ranked_findings(report)
    for finding in findings[:_FINDINGS_SHOWN]:
        level = "ignored" if finding.ignored_because is not None else finding.severity
        yield wrap(f"{finding.message} ({finding.file})", f"  {level:<8}")
    if len(findings) > _FINDINGS_SHOWN:
        yield wrap(f"and {count(len(findings) - _FINDINGS_SHOWN, 'more finding')} in report.json")
    for model in report.scanned:
        if checked := [layer.layer for layer in model.coverage if layer.status == "checked"]:
            yield wrap(", ".join(checked), "  Checked: ")
        if model.reference:
            yield wrap(model.reference, "  Compared with: ")
        for layer in model.coverage:
            if layer.is_gap or not checked:
                yield wrap(f"{layer.layer}: {layer.detail}", "  Not checked: ")


def _flips(report: Report) -> Iterator[str]:
    for flip in telling_flips(report, _FLIPS_SHOWN):
        yield wrap(f"Row {flip.row.index}: {flip.change}")
        yield wrap(flip.inline(), "    ")


def columns(rows: Sequence[tuple[str, str]]) -> list[str]:
    names = [printable(name)[:30] for name, _ in rows]
    width = max(map(len, names), default=0)
    return [
        wrap(value, f"  {name:<{width}}  ") for name, (_, value) in zip(names, rows, strict=True)
    ]


def section(title: str, lines: Iterable[str]) -> str:
    return "\n".join([printable(title), *lines])


def wrap(text: str, lead: str = "  ") -> str:
    return textwrap.fill(
        printable(text[:2000]),
        _WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
        break_long_words=False,
    )
