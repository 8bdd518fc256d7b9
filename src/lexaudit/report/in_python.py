"""What the methods of a `Result` do: its repr, its view in a notebook, and saving it."""

from dataclasses import replace
from pathlib import Path

from lexaudit.core.checks import Result
from lexaudit.core.errors import InputError
from lexaudit.core.output import require_new_folder, write_whole
from lexaudit.core.printable import printable
from lexaudit.core.report import Report
from lexaudit.report.formats.registry import outline_of, render
from lexaudit.report.formats.terminal import render_text
from lexaudit.report.views.outline import Section, shortened
from lexaudit.report.views.tables import table_of

__all__ = ["explanation", "notebook_view", "render", "save", "short_repr", "table_of"]

_SUFFIXES = {".txt": "text", ".md": "markdown", ".xml": "junit", ".json": "json", ".html": "html"}
_EXAMPLES_IN_AN_ERROR = 3


def short_repr(result: Result) -> str:
    outline = outline_of(result)
    said = f"{outline.verdict.title}. {shortened(outline.verdict.detail, 240)}"
    return printable(f"<{type(result).__name__} of lexaudit {outline.command}: {said}>")


def notebook_view(result: Result) -> str:
    from lexaudit.report.page.render import render_fragment

    return render_fragment(outline_of(result))


def explanation(result: Result) -> str:
    """The verdict, and a few of the findings, flips or rows behind it."""
    outline = outline_of(result)
    examples = [
        Section(one.title, items=one.items[:_EXAMPLES_IN_AN_ERROR])
        for one in outline.sections
        if one.items
    ]
    lines = render_text(replace(outline, sections=examples[:_EXAMPLES_IN_AN_ERROR]))
    above, _, verdict = lines.rpartition("\n\n")
    return f"{verdict}\n\n{above}".strip()


def save(result: Result, path: Path) -> None:
    suffixes = _SUFFIXES | ({".sarif": "sarif"} if isinstance(result, Report) else {})
    if format := suffixes.get(path.suffix.lower()):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, render(result, format).rstrip("\n") + "\n")
    elif path.suffix.lower() in (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"):
        raise InputError("To save a table, give `to_table()` to pandas or polars, and save that.")
    elif isinstance(result, Report):
        _save_report(result, path)
    elif type(result).__name__ == "Comparison":
        from lexaudit.report.store.comparison_folder import write_comparison

        write_comparison(result, path)  # type: ignore[arg-type]
    else:
        raise InputError(
            f"This result is saved as one file; end its name with {', '.join(suffixes)}."
        )


def _save_report(report: Report, folder: Path) -> None:
    from lexaudit.report.store.edited import replace_report
    from lexaudit.report.store.folder import write_marks

    require_new_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    if report.marks.verdicts or report.marks.excluded_causes:
        write_marks(report.marks, folder)
    replace_report(report, folder)
