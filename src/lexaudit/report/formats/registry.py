"""Every format that a result can be printed in. Importing this is cheap."""

import json
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexaudit.core.checks import Result
    from lexaudit.report.views.outline import Outline

COMMON_FORMATS = ("text", "json", "markdown", "html", "junit")
FORMATS = (*COMMON_FORMATS, "sarif")
"""Those of a `Report`."""

_VIEWS = {
    "Augmentation": "hardening:augmentation_outline",
    "Comparison": "comparison:comparison_outline",
    "Drill": "drill:drill_outline",
    "Hardening": "hardening:hardening_outline",
    "Lock": "verification:lock_outline",
    "Plant": "plant:plant_outline",
    "Repair": "scan:repair_outline",
    "Replay": "regression:replay_outline",
    "Report": "audit:report_outline",
    "ReportComparison": "regression:reports_outline",
    "StudentCard": "training:training_outline",
    "Verification": "verification:verification_outline",
}
"""By a result's class, since importing the classes would load every verb's code."""


def outline_of(result: "Result", **options: Any) -> "Outline":
    view = _load(f"views.{_VIEWS[type(result).__name__]}")
    outline: Outline = view(result, **options)
    return outline


def render(result: "Result", name: str = "text", **options: Any) -> str:
    """`options` go to the result's view, such as the number of `examples` to show."""
    if name == "json":
        return json.dumps(result.model_dump(mode="json"), indent=2)
    outline = outline_of(result, **options)
    if name in ("text", "markdown"):
        module = "terminal" if name == "text" else name
        return str(_load(f"formats.{module}:render_{name}")(outline))
    place = "page.render" if name == "html" else f"formats.{name}"
    return str(_load(f"{place}:render_{name}")(result, outline))


def _load(name: str) -> Any:
    return resolve_name(f"lexaudit.report.{name}")
