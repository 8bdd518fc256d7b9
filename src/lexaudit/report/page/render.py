"""The report as one page that needs no network."""

import base64
import hashlib
import json
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lexaudit.core.printable import printable
from lexaudit.core.report import Report
from lexaudit.core.wording import percent
from lexaudit.gate.summary import moves
from lexaudit.report.page import charts
from lexaudit.report.views import figures, verdict
from lexaudit.report.views.flips import Flip, all_flips, by_most_convincing

_CONTEXT = 160
_FINDINGS_SHOWN = 200


def render_html(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("lexaudit.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.filters.update(percent=percent, ticks=_code_in_backticks, json=json.dumps)
    environment.globals.update(charts=charts, figures=figures, words=verdict)
    script, style = _asset("flips.js") + _asset("marks.js"), _asset("style.css")
    flips = sorted(all_flips(report), key=by_most_convincing)
    return environment.get_template("report.html").render(
        report=report,
        attack=report.attack,
        findings=verdict.ranked_findings(report)[:_FINDINGS_SHOWN],
        flips=[_flip_fields(flip) for flip in flips],
        script=Markup(script),
        style=Markup(style),
        # The page's policy runs this one script and no other, should any escaping ever fail.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files("lexaudit.report").joinpath("page", name).read_text(encoding="utf-8")


def _visible(value: Any) -> Any:
    return value if isinstance(value, Markup) or not isinstance(value, str) else printable(value)


def _code_in_backticks(text: str) -> Markup:
    parts = printable(text).split("`")
    if len(parts) % 2 == 0:
        parts = ["`".join(parts)]
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(part) if at % 2 else part for at, part in enumerate(parts))


def _score(label: str, scores: dict[str, float] | None, confidence: float | None) -> float | None:
    """The probability of a class, which among several flags is one side of one of them."""
    if scores is None or len(scores) < 2:
        return confidence
    return scores[label] if label in scores else 1 - scores[label.removeprefix("not ")]


def _flip_fields(flip: Flip) -> dict[str, Any]:
    row, attempt = flip.row, flip.attempt
    context = row.context or ""
    meaning = {True: "kept", False: "changed", None: "unchecked"}[attempt.meaning_kept]
    meaning = "doubtful" if attempt.doubtful and meaning != "changed" else meaning
    before, after = moves(row, attempt)[0]
    return {
        "row": row.index,
        "id": row.id_of(attempt),
        "mark": attempt.review,
        "method": printable(verdict.method_title(flip.method)),
        "pieces": flip.pieces(_CONTEXT),
        "context": printable(context[: 2 * _CONTEXT]) + "…" * (len(context) > 2 * _CONTEXT),
        "from": printable(before),
        "to": printable(after),
        "before": _score(before, row.scores, row.confidence),
        "after": _score(after, attempt.adversarial_scores, attempt.adversarial_confidence),
        "meaning": "typo" if attempt.has_typo else meaning,
        "disguise": flip.disguise,
        "naturalness": attempt.naturalness,
        "edits": len(attempt.edits),
        "queries": attempt.queries_to_flip,
    }
