"""A result as one page that needs no network, or as a part of a notebook's page."""

import base64
import hashlib
import json
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lexaudit.core.checks import Result
from lexaudit.core.printable import printable
from lexaudit.core.report import Report
from lexaudit.core.wording import count, percent
from lexaudit.report.page import charts
from lexaudit.report.page.script_data import script_data
from lexaudit.report.views import causes, figures, next_steps, run_facts, scan
from lexaudit.report.views.outline import Outline, Quote, filled

_SCRIPTS = ("text.js", "estimate.js", "marks.js", "list.js", "review.js")


def render_html(result: Result, outline: Outline) -> str:
    """An attack's page also lists its flips, and lets the reader mark them."""
    style = Markup(_asset("outline.css") + _asset("page.css"))
    if not (isinstance(result, Report) and result.attack):
        return _environment().get_template("page.html").render(outline=outline, style=style)
    script = "\n".join(['"use strict";', *map(_asset, _SCRIPTS)])
    return (
        _environment()
        .get_template("report.html")
        .render(
            outline=outline,
            style=style,
            report=result,
            attack=result.attack,
            data=script_data(result),
            script=Markup(script),
            # The page's policy runs this one script and no other, should any escaping ever fail.
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def render_fragment(outline: Outline) -> str:
    """With no script, and with styles that reach nothing outside it."""
    template = _environment().get_template("fragment.html")
    return template.render(outline=outline, style=Markup(_asset("outline.css")))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("lexaudit.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.filters.update(percent=percent, text=_text, json=json.dumps, filled=filled)
    environment.globals.update(
        charts=charts,
        figures=figures,
        why=causes,
        run=run_facts,
        scan=scan,
        steps=next_steps,
        count=count,
    )
    return environment


def _asset(name: str) -> str:
    return files("lexaudit.report").joinpath("page", name).read_text(encoding="utf-8")


def _visible(value: Any) -> Any:
    return value if isinstance(value, Markup) or not isinstance(value, str) else printable(value)


def _text(text: str) -> Markup:
    """What stands in backticks becomes code, and a name may break after `_` or `/`."""
    if isinstance(text, Quote):
        pieces = printable(text).replace("_", "_\0").replace("/", "/\0").split("\0")
        return Markup('<span class="quote">{}</span>').format(Markup("<wbr>").join(pieces))
    parts = printable(text).split("`")
    if len(parts) % 2 == 0:
        parts = ["`".join(parts)]
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(part) if at % 2 else part for at, part in enumerate(parts))
