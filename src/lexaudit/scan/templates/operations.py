"""Jinja's operations on text and numbers, which MiniJinja would do in its own way.

Each is given copies of plain data, and hands back text, a number or a list of texts.
"""

import json
import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import reduce
from string import Formatter
from typing import Any

from jinja2 import Environment, Undefined

from lexaudit.scan.templates.syntax import UntranslatableError

UNDEFINED = "\ufdd0"
"""Stands for an undefined value, which would arrive as None. It is not a character."""
NAMESPACE = "namespace_"
"""A key that tells a namespace from a dictionary."""
TEXT_FILTERS = frozenset(
    "abs capitalize center count e escape filesizeformat float forceescape format indent int join "  # noqa: SIM905
    "length lower max min pprint replace round safe string striptags sum title tojson trim "
    "truncate upper urlencode wordcount wordwrap".split()
)
CUTTING_METHODS = ("split", "rsplit", "splitlines", "partition", "rpartition")
_MUTATORS = {"append", "extend", "insert", "pop", "remove", "clear", "reverse", "sort"}
_MUTATORS |= {"update", "popitem", "setdefault"}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "//": operator.floordiv, "%": operator.mod, "**": operator.pow,
}  # fmt: skip


class _DataOnly(Environment):
    """Holds Jinja's filters and tests, none of which may look at an attribute."""

    def getitem(self, obj: Any, argument: Any) -> Any:
        try:
            return obj[argument]
        except (LookupError, TypeError):
            return Undefined()

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)


class _PlainFormatter(Formatter):
    def get_field(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if "." in name or "[" in name:
            raise UntranslatableError("it formats a part of a value")
        return super().get_field(name, args, kwargs)


def _tojson(
    value: Any,
    ensure_ascii: bool = False,
    indent: Any = None,
    separators: Any = None,
    sort_keys: bool = False,
) -> str:
    """With the arguments that transformers gives it."""
    return json.dumps(
        value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )


_JINJA = _DataOnly()
_JINJA.filters["tojson"] = _tojson
JINJA_FILTERS = _JINJA.filters


def operate(
    kind: str, name: str, arguments: Sequence[Any], keywords: dict[str, Any], unsure: bool
) -> Any:
    """Raises what Jinja would, or UntranslatableError if the result may not be Jinja's.

    If `unsure`, a None inside a list or a dictionary may stand for an undefined value.
    """
    given = list(map(_as_jinja_has_it, arguments))
    keywords = {key: _as_jinja_has_it(value) for key, value in keywords.items()}
    result = _result(kind, name, given, keywords)
    if unsure:
        other = [one if one is None else _with_undefined(one) for one in given]
        # If that raises an error, so would Jinja, and the result does not matter.
        with suppress(TypeError):
            if _result(kind, name, other, keywords) != result:
                raise UntranslatableError("it keeps an undefined value in a list or a dictionary")
    if name in CUTTING_METHODS and kind == "method":
        return result
    if isinstance(result, Undefined):
        raise ValueError("the result is undefined")
    # MiniJinja hands back 2.0 as 2.
    is_number = isinstance(result, int) or (isinstance(result, float) and not result.is_integer())
    if not (is_number or result is None or (isinstance(result, str) and UNDEFINED not in result)):
        raise UntranslatableError(f"`{name}` gives a value of the type {type(result).__name__}")
    return result


def _as_jinja_has_it(value: Any) -> Any:
    if isinstance(value, dict) and (
        NAMESPACE in value or "revindex0" in value or value.keys() >= {"arguments", "caller"}
    ):
        raise UntranslatableError("it uses a namespace, a loop or a macro as a plain value")
    return Undefined() if value == UNDEFINED else value


def _with_undefined(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_undefined(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_with_undefined, value))
    return Undefined() if value is None else value


def _result(kind: str, name: str, given: list[Any], keywords: dict[str, Any]) -> Any:
    match kind:
        case "text":
            return "".join(map(str, given))
        case "arithmetic":
            return reduce(_ARITHMETIC[name], given)
        case "sign":
            return -given[0] if name == "-" else +given[0]
        case "comparison":
            return all(map(_holds, name.split(), given, given[1:]))
        case "slice":
            return given[0][slice(*given[1:])]
        case "places":
            return " ".join(map(str, range(given[0])[slice(*given[1:])]))
        case "filter":
            return _JINJA.call_filter(name, given[0], given[1:], keywords)
        case "test":
            return _JINJA.call_test(name, given[0], given[1:], keywords)
        case "method":
            return _method(name, given[0], given[1:], keywords)
        case "method itself":
            # Without the address that Python adds, which no template can rely on.
            is_method = hasattr(given[0], name) and name not in _MUTATORS
            return f"<built-in method {name}>" * (is_method and not isinstance(given[0], Undefined))
        case "date":
            # A fixed day, so that two renderings differ only by their messages.
            return datetime(2025, 6, 2).strftime(*given, **keywords)
    raise TypeError(f"`{name}` cannot be used on this value")


def _holds(comparison: str, left: Any, right: Any) -> bool:
    if comparison.endswith("in"):
        return (left in right) == (comparison == "in")
    return bool(
        getattr(operator, {"gteq": "ge", "lteq": "le"}.get(comparison, comparison))(left, right)
    )


def _method(name: str, value: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    if isinstance(value, list | dict) and name in _MUTATORS:
        # transformers refuses that, and llama.cpp carries it out.
        raise UntranslatableError(f"it changes a value in place with `{name}`")
    if name.startswith("_") or name == "format_map" or (isinstance(value, dict) and name in value):
        raise UntranslatableError(f"it calls `{name}`")
    if name == "format" and isinstance(value, str):
        return _PlainFormatter().vformat(value, arguments, keywords)
    if not isinstance(value, str | list | tuple | int | float):
        raise TypeError(f"`{name}` is called on a value that has no such method")
    return getattr(value, name)(*arguments, **keywords)
