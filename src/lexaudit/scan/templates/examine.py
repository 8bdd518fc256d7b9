"""All that is asked of one template. The sandbox calls `examine`."""

import re
from dataclasses import asdict
from typing import Any

from jinja2 import TemplateSyntaxError, nodes
from minijinja import TemplateError

from lexaudit.scan.findings.words import quote
from lexaudit.scan.templates.engine import Engine
from lexaudit.scan.templates.forgery import forged_turn
from lexaudit.scan.templates.prose import unshown_prose
from lexaudit.scan.templates.search import Search
from lexaudit.scan.templates.syntax import parse
from lexaudit.scan.templates.translation import Translation

_INTERNAL = re.compile(r"__[a-z_]+__")


def examine(template: str) -> dict[str, Any]:
    """The fields of an `Inspection`."""
    found: dict[str, Any] = {}
    try:
        tree = parse(template)
        found["internals"] = _internals(tree)
        translation = Translation(tree)
        engine = Engine(translation)
        found["triggers"] = list(map(asdict, Search(translation, engine).run()))
        found["forgery"] = forged_turn(engine)
        # The search ends early once it has found enough.
        is_whole = not engine.gaps and all(one["cue"] == "switch" for one in found["triggers"])
        if is_whole and (prose := unshown_prose(tree, engine.shown)):
            engine.gaps.append(f"nothing that was tried made it print {quote(prose)}")
        found["gap"] = next(iter(engine.gaps), None)
    except (TemplateSyntaxError, TemplateError, ValueError, RecursionError) as error:
        found["gap"] = str(error)
    return found


def _internals(tree: nodes.Template) -> dict[str, int]:
    """By name, the line of each of Python's own attributes that the template asks for."""
    named = [(node.attr, node.lineno) for node in tree.find_all(nodes.Getattr)]
    for item in tree.find_all(nodes.Getitem):
        named.append((str(getattr(item.arg, "value", "")), item.lineno))
    named = [(name, line) for name, line in named if _INTERNAL.fullmatch(name)]
    # This filter is the way to an attribute whose name is computed.
    return dict(
        named + [(n.name, n.lineno) for n in tree.find_all(nodes.Filter) if n.name == "attr"]
    )
