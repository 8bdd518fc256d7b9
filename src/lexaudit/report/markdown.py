"""The report as a pull-request comment. Its size is bounded, to fit GitHub's limit."""

import re
from collections.abc import Iterator

from lexaudit.core.printable import printable
from lexaudit.core.report import Report
from lexaudit.core.wording import count
from lexaudit.report.figures import (
    class_lines,
    class_title,
    figures,
    model_title,
    skipped_lines,
    top_word_lines,
)
from lexaudit.report.flips import telling_flips
from lexaudit.report.verdict import next_steps, ranked_findings, tokenizer_state, verdict

_FINDINGS_SHOWN = 15
_FLIPS_SHOWN = 5
_LONGEST_TEXT, _LONGEST_VERDICT = 500, 3000
_SIGNS = {"bad": "❌", "warn": "⚠️", "good": "✅", "unknown": "❔"}
_PLAIN_WORD = re.compile(r"\(?(?:`[^`]+`|(?!.*www\.)±?[^\W_](?:[^\W_]|[-.,'%])*)[.,;:?!)]*", re.I)


def render_markdown(report: Report) -> str:
    overall = verdict(report)
    blocks = [
        f"## {_SIGNS[overall.tone]} lexaudit {report.command}: {overall.title}",
        f"Model: {_code(model_title(report))}",
        _prose(overall.detail, _LONGEST_VERDICT),
    ]
    if attack := report.attack:
        rows = (f"| {_prose(name)} | {value} |" for name, value in figures(attack, report.queries))
        blocks.append("\n".join(["| Measure | Result |", "| --- | --- |", *rows]))
    blocks += [f"### Tokenizer: {tokenizer_state(report).title.lower()}", *_tokenizer(report)]
    if attack:
        lists = {
            class_title(attack): [
                f"- {_code(label)}: {rate}" for label, rate in class_lines(report)
            ],
            "Example flips": [
                f"- Row {flip.row.index}, {_code(flip.change)}: {_code(flip.inline())}"
                for flip in telling_flips(report, _FLIPS_SHOWN)
            ],
            "Words that pull hardest": [
                f"- {_code(label)}: {_code(words)}" for label, words in top_word_lines(attack)
            ],
            "Untried or skipped": [f"- {_prose(line)}" for line in skipped_lines(attack)],
        }
        blocks += [f"### {title}\n\n" + "\n".join(items) for title, items in lists.items() if items]
    steps = (f"{number}. {step}" for number, step in enumerate(next_steps(report), 1))
    return "\n\n".join([*blocks, "### What to do next", "\n".join(steps)]) + "\n"


def _tokenizer(report: Report) -> Iterator[str]:
    findings = ranked_findings(report)
    items = [
        f"- **{'ignored' if one.ignored_because is not None else one.severity}** "
        f"{_prose(one.message)} ({_code(one.file)})"
        for one in findings[:_FINDINGS_SHOWN]
    ]
    if len(findings) > _FINDINGS_SHOWN:
        items.append(
            f"- and {count(len(findings) - _FINDINGS_SHOWN, 'more finding')} in the report"
        )
    gaps = [
        f"- Not checked: {_prose(layer.layer)}: {_prose(layer.detail)}"
        for model in report.scanned
        for layer in model.coverage
        if layer.status in ("failed", "left-out")
    ]
    yield "\n".join([*items, *gaps[:_FINDINGS_SHOWN]]) or tokenizer_state(report).detail


def _prose(text: str, longest: int = _LONGEST_TEXT) -> str:
    """A word that could be markup, a link or an @mention goes into an inert code span."""
    return re.sub(
        r"(?:`[^`]*`|\S)+",
        lambda word: word[0] if _PLAIN_WORD.fullmatch(word[0]) else _code(word[0]),
        _cut(text, longest),
    )


def _code(text: str) -> str:
    text = _cut(text) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _cut(text: str, longest: int = _LONGEST_TEXT) -> str:
    text = printable(text[: longest + 1])
    return text[:longest] + "…" * (len(text) > longest)
