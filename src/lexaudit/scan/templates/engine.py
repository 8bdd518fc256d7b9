"""Render a translated template with MiniJinja, which is handed text and no Python object."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from jinja2.filters import FILTERS
from jinja2.tests import TESTS
from minijinja import Environment, TemplateError

from lexaudit.scan.templates.translation import SEPARATOR, TEXT_METHODS, Translation, literal

Forced = Mapping[int, Any]
"""By a probe's number, the value that it gives in place of its own."""

# What transformers adds to Jinja.
_FUNCTIONS = (
    "{% macro raise_exception(reason) %}{{ reason|refuse_ }}{% endmacro %}"
    "{% macro strftime_now(format) %}{{ format|date_ }}{% endmacro %}"
)
_FUEL = 5_000_000


class _RefusalError(Exception):
    """The template called `raise_exception`."""


@dataclass(frozen=True)
class Rendering:
    text: str
    values: Mapping[int, list[Any]]
    """What passed through each probe that was reached."""
    error: str | None = None


class Engine:
    def __init__(self, translation: Translation) -> None:
        self.unsupported: list[str] = []
        """The filters, tests and methods that a rendering needed and MiniJinja lacks."""
        self._values: dict[int, list[Any]] = {}
        self._environment = Environment(
            filters={"method_": _text_method, "refuse_": _refuse, "date_": _date},
            tests={"seen_": self._see},
            undefined_behavior="chainable",
            fuel=_FUEL,
            debug=False,
        )
        self._environment.add_template("chat", translation.source)

    def render(self, variables: Mapping[str, Any], forced: Forced) -> Rendering:
        self._values = defaultdict(list)
        given = {**variables, "forced_": dict(forced)}
        start = "".join(f"{{% set {name} = {literal(value)} %}}" for name, value in given.items())
        try:
            text = self._environment.render_str(f"{_FUNCTIONS}{start}{{% include 'chat' %}}")
        except _RefusalError as refusal:
            return Rendering("", dict(self._values), str(refusal))
        except (TemplateError, ValueError, TypeError) as error:
            cause = str(error).strip().rpartition("caused by: ")[2].rpartition(" (in ")[0]
            if _is_unsupported(cause):
                self.unsupported.append(cause)
            return Rendering("", dict(self._values), cause or str(error))
        return Rendering(text, dict(self._values))

    def _see(self, value: Any, number: int) -> bool:
        self._values[number].append(value)
        return True


def _is_unsupported(cause: str) -> bool:
    """Whether the error is over something that Jinja has."""
    if method := re.search(r"(string|sequence|map) has no method named (\w+)", cause):
        return hasattr({"string": str, "sequence": list, "map": dict}[method[1]], method[2])
    named = re.match(r"unknown (?:filter|test): \w+ (\w+)", cause)
    return named is not None and (named[1] in FILTERS or named[1] in TESTS)


def _refuse(reason: Any) -> str:
    raise _RefusalError(reason)


def _date(format: str) -> str:
    # A fixed day, so that two renderings differ only by their messages.
    return datetime(2025, 6, 2).strftime(format)


def _text_method(text: Any, name: str, *arguments: Any) -> str | int:
    """One of Python's string methods. Only text and numbers go back to the engine."""
    if name not in TEXT_METHODS or not isinstance(text, str):
        raise TypeError(f"{name} is called on something other than text")
    result = text if name == "encode" else getattr(str(text), name)(*arguments)
    return result if isinstance(result, str | int) else SEPARATOR.join(result)
