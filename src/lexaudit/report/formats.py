"""Every format that a report can be printed in. Importing this is cheap."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexaudit.core.report import Report

FORMATS = {
    "text": "terminal:render_text",
    "json": "folder:render_json",
    "markdown": "markdown:render_markdown",
    "sarif": "sarif:render_sarif",
    "html": "html:render_html",
}


def render(report: "Report", name: str) -> str:
    return str(resolve_name(f"{__package__}.{FORMATS[name]}")(report))
