"""An outline as plain text. The verdict comes last, where a terminal leaves it in view."""

import textwrap
from collections.abc import Iterator, Sequence

from lexaudit.core.printable import printable
from lexaudit.report.views.outline import Facts, Outline, Quote, Section, filled, shortened

_WIDTH = 100
_LONGEST_NAME = 40


def render_text(outline: Outline) -> str:
    verdict = _wrapped(f"{outline.verdict.title.upper()}: {outline.verdict.detail}", "")
    return "\n\n".join([*("\n".join(_lines(one)) for one in outline.sections if one), verdict])


def _lines(section: Section) -> Iterator[str]:
    indent = "  " * bool(section.title)
    if section.title:
        yield printable(section.title)
    yield from _facts(section.facts, indent)
    if section.rows:
        yield from _table(section, indent)
    # An item stays on one line, so that a log can be searched for it.
    for item in section.items:
        yield indent + printable(f"{item.label.upper()} {item.text}".lstrip())
        yield from _facts(item.details, indent + "  ")
    for number, step in enumerate(section.steps, 1):
        yield _wrapped(step.text, f"{indent}{number}. ")
        yield from _facts(step.details, indent + "     ")
    for note in section.notes:
        yield _wrapped(note, indent)


def _facts(facts: Facts, indent: str) -> Iterator[str]:
    named = [(printable(shortened(name, _LONGEST_NAME)), value) for name, value in filled(facts)]
    width = max((len(name) + 2 for name, _ in named if name), default=0)
    for name, value in named:
        yield _wrapped(value, indent + (name.ljust(width) if name else ""))


def _table(section: Section, indent: str) -> Iterator[str]:
    split = len(section.columns) - section.long_columns
    rows: list[Sequence[str]] = [section.columns, *section.rows]
    cells = [list(map(printable, row[:split])) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row, short in zip(rows, cells, strict=True):
        yield indent + "  ".join(map(str.ljust, short, widths)).rstrip()
        if row is not section.columns:
            yield from _facts([*zip(section.columns, row, strict=True)][split:], indent + "    ")


def _wrapped(text: str, lead: str) -> str:
    if isinstance(text, Quote):
        return lead + printable(text)
    return textwrap.fill(
        printable(shortened(text, 4000)),
        _WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
        break_long_words=False,
    )
