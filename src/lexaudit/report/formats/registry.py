"""Every format that a report can be printed in. Importing this is cheap."""

from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexaudit.core.record import Record
    from lexaudit.core.report import Report
    from lexaudit.plant.drill.record import Drill
    from lexaudit.regression.replay.record import Replay
    from lexaudit.regression.reports.record import ReportComparison
    from lexaudit.report.formats.digest import Digest
    from lexaudit.report.views.checks import GateCheck
    from lexaudit.students.hardening.record import Augmentation, Hardening

FORMATS = {
    "text": "formats.terminal:render_text",
    "json": "store.folder:render_json",
    "markdown": "formats.markdown:render_markdown",
    "sarif": "formats.sarif:render_sarif",
    "html": "page.render:render_html",
    "junit": "formats.junit:render_report_junit",
}
DIGEST_FORMATS = ("text", "json", "markdown", "junit")
"""Those of `harden`, of `replay`, and of `compare` on two reports."""
DRILL_FORMATS = ("text", "json", "junit")


def render(report: "Report", name: str) -> str:
    return str(resolve_name(f"lexaudit.report.{FORMATS[name]}")(report))


def render_replay(replay: "Replay", name: str, examples: int) -> str:
    from lexaudit.report.views.checks import replay_checks
    from lexaudit.report.views.regression import replay_digest

    return _render_digest(replay, replay_digest(replay, examples), replay_checks(replay), name)


def render_report_comparison(comparison: "ReportComparison", name: str, examples: int) -> str:
    from lexaudit.report.views.checks import comparison_checks
    from lexaudit.report.views.regression import comparison_digest

    digest = comparison_digest(comparison, examples)
    return _render_digest(comparison, digest, comparison_checks(comparison), name)


def render_hardening(result: "Hardening", name: str, folder: Path, reports: Path) -> str:
    from lexaudit.report.views.checks import hardening_checks
    from lexaudit.report.views.hardening import hardening_digest

    digest = hardening_digest(result, folder, reports)
    return _render_digest(result, digest, hardening_checks(result), name)


def render_augmentation(result: "Augmentation", name: str, file: Path) -> str:
    from lexaudit.report.store.folder import render_json
    from lexaudit.report.views.hardening import augmentation_text

    return render_json(result) if name == "json" else augmentation_text(result, file)


def render_drill_as(drill: "Drill", name: str) -> str:
    from lexaudit.report.formats.junit import render_junit
    from lexaudit.report.views.checks import drill_checks
    from lexaudit.report.views.drill import render_drill

    if name == "json":
        return drill.model_dump_json(indent=2)
    text = render_drill(drill)
    return render_junit("drill", drill_checks(drill), text) if name == "junit" else text


def _render_digest(
    result: "Record", digest: "Digest", checks: Iterable["GateCheck"], name: str
) -> str:
    from lexaudit.report.formats.junit import render_junit
    from lexaudit.report.store.folder import render_json

    if name == "junit":
        return render_junit(digest.command, checks, digest.as_text())
    if name == "json":
        return render_json(result)
    return digest.as_markdown() if name == "markdown" else digest.as_text()
