"""An outline as a pull-request comment: inert whatever it quotes, and within GitHub's limit."""

import re
from collections.abc import Iterable, Iterator

from lexaudit.core.printable import printable
from lexaudit.report.views.outline import Facts, Outline, Quote, Section, filled, shortened

_SIGNS = {"bad": "❌", "warn": "⚠️", "good": "✅", "unknown": "❔"}
_LONGEST_TEXT, _LONGEST_VERDICT, _LONGEST_COMMENT = 600, 3000, 60_000
_PLAIN_WORD = re.compile(
    r"""[("']?(?:`[^`]+`|(?!.*www\.)±?[^\W_](?:[^\W_]|[-.,'%])*)[.,;:?!)"]*""", re.I
)


def render_markdown(outline: Outline) -> str:
    verdict = outline.verdict
    title = f"## {_SIGNS[verdict.tone]} lexaudit {outline.command}: {verdict.title}"
    lines, size = [title, "", _inert(verdict.detail, _LONGEST_VERDICT)], 0
    for line in (line for section in outline.sections if section for line in _lines(section)):
        if (size := size + len(line) + 1) + len(lines[2]) > _LONGEST_COMMENT:
            lines += ["", "The rest is too long for a comment; `--format json` has all of it."]
            break
        lines.append(line)
    return "\n".join(lines) + "\n"


def _lines(section: Section) -> Iterator[str]:
    if section.title:
        yield from ("", f"### {_inert(section.title)}")
    if facts := [*_facts(section.facts, "")]:
        yield from ("", *facts)
    if section.rows:
        yield from ("", _row(section.columns), "| --- " * len(section.columns) + "|")
        yield from map(_row, section.rows)
    for marker, items in (("-", section.items), ("1.", section.steps)):
        yield from [""] * bool(items)
        for item in items:
            yield f"{marker} {f'**{item.label}** ' * bool(item.label)}{_inert(item.text)}"
            yield from _facts(item.details, " " * (len(marker) + 1))
    for note in section.notes:
        yield from ("", _inert(note))


def _facts(facts: Facts, indent: str) -> Iterator[str]:
    for name, value in filled(facts):
        yield f"{indent}- {f'**{_inert(name)}**: ' * bool(name)}{_inert(value)}"


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(_inert(cell).replace("|", "\\|") for cell in cells) + " |"


def _inert(text: str, longest: int = _LONGEST_TEXT) -> str:
    """A word that could be markup, a link or an @mention goes into a code span."""
    shown = shortened(printable(text[: longest + 1]), longest).strip()
    if isinstance(text, Quote):
        return shown and _code(shown)
    shown = re.sub(
        r"(?:`[^`]*`|\S)+",
        lambda word: word[0] if _PLAIN_WORD.fullmatch(word[0]) else _code(word[0]),
        shown,
    )
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", shown)  # Or it would begin a list.


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
