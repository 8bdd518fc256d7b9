"""A short result, of a verdict, figures and a few flips, for the terminal and for Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexaudit.core.checks import Gate
from lexaudit.report.formats.markdown import SIGNS
from lexaudit.report.formats.markdown_text import code, prose
from lexaudit.report.formats.terminal import columns, section, wrap
from lexaudit.report.views.verdict import Statement

_LONGEST_VERDICT = 3000


@dataclass(frozen=True)
class Digest:
    command: str
    verdict: Statement
    figures: Sequence[tuple[str, str]]
    """Those with no value are left out."""
    examples_title: str = ""
    examples: Sequence[tuple[str, str]] = ()
    """What happened, and the edit."""
    all_examples: int = 0

    @property
    def _filled(self) -> list[tuple[str, str]]:
        return [(name, value) for name, value in self.figures if value]

    @property
    def _heading(self) -> str:
        shown = f"{len(self.examples):,} of {self.all_examples:,}"
        return f"{self.examples_title} ({shown}), with each edit as [before -> after]"

    def as_text(self) -> str:
        sections = [
            wrap(f"{self.verdict.title.upper()}. {self.verdict.detail}", ""),
            "\n".join(columns(self._filled)),
        ]
        if self.examples:
            lines = (f"{wrap(what)}\n{wrap(edit, '    ')}" for what, edit in self.examples)
            sections.append(section(self._heading, lines))
        return "\n\n".join(sections)

    def as_markdown(self) -> str:
        blocks = [
            f"## {SIGNS[self.verdict.tone]} lexaudit {self.command}: {self.verdict.title}",
            prose(self.verdict.detail, _LONGEST_VERDICT),
            "\n".join(f"- **{name}:** {prose(value)}" for name, value in self._filled),
        ]
        if self.examples:
            items = (f"- {code(what)}: {code(edit)}" for what, edit in self.examples)
            blocks += [f"### {self._heading}", "\n".join(items)]
        return "\n\n".join(blocks) + "\n"


def gate_statement(gate: Gate, passed: str) -> Statement:
    reasons = " ".join(gate.failures + gate.gaps)
    if gate.failures:
        return Statement("bad", "Failed", reasons)
    return (
        Statement("unknown", "Incomplete", reasons)
        if reasons
        else Statement("good", "Passed", passed)
    )
