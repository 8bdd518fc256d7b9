"""Jinja's expressions in words that MiniJinja takes in the same sense.

Text and numbers are worked out by `operations`, and lists by MiniJinja or by `prelude.jinja`.
"""

import inspect
from collections.abc import Iterator
from typing import Any

from jinja2 import nodes

from lexaudit.scan.templates.operations import (
    CUTTING_METHODS,
    JINJA_FILTERS,
    NAMESPACE,
    TEXT_FILTERS,
    UNDEFINED,
)
from lexaudit.scan.templates.syntax import ExpressionPrinter, UntranslatableError, literal

_OWN_NAMES = {"forced_", "block_", "result_", "undefined_", NAMESPACE}
_OWN_NAMES |= {"add_", "multiply_", "slice_", "three_", "member_", "built_", "get_", "looped_"}
_FUNCTIONS = {"namespace", "dict", "range", "raise_exception", "strftime_now"}
_NOT_CARRIED = {"cycler", "joiner", "lipsum", "self", "super", "varargs", "kwargs", "debug"}
_METHODS = {name for kind in (str, list, dict) for name in dir(kind) if name[0] != "_"}
_PLAIN_TESTS = ("defined", "undefined", "none")
_SELECTING = {"select": 0, "reject": 0, "selectattr": 1, "rejectattr": 1}
"""Which argument of each names the test."""
_ORDERING = ("sort", "unique", "dictsort")
_LAZY = {*_SELECTING, "map", "unique", "items", "reverse"}

Call = nodes.Call | nodes.Filter | nodes.Test


def python(kind: str, name: str, *arguments: str) -> str:
    """A call of `operations.operate`."""
    return f"({literal(kind)}|python_({', '.join([literal(name), *arguments])}))"


def shim(name: str, *arguments: str) -> str:
    """A call of one of the prelude's macros, as an expression with the macro's result."""
    return f"[{name}({', '.join(arguments)}), result_.value][1]"


def marked(value: str) -> str:
    """The value in a form that lets Python tell an undefined one from none."""
    return f"{value}|default({literal(UNDEFINED)})"


def iterable(value: str) -> str:
    return f"([{value}]|select('iterable')|first|default([], true))"


def _mapping(value: str) -> str:
    return f"([{value}]|select('mapping')|first|default({{ }}))"


class Dialect(ExpressionPrinter):
    def __init__(self, tree: nodes.Template) -> None:
        self.tree = tree

    def expression(self, node: nodes.Node) -> str:
        match node:
            case nodes.Const(value=float(number)) if number.is_integer():
                raise UntranslatableError(f"it uses the number {number}")
            case nodes.Neg(node=nodes.Const(value=int())):
                pass
            case nodes.Neg() | nodes.Pos():
                return python("sign", node.operator, marked(self.expression(node.node)))
            case nodes.List() | nodes.Tuple() | nodes.Dict():
                return shim("built_", super().expression(node))
            case nodes.Concat():
                return python("text", "", *(marked(self.expression(one)) for one in node.nodes))
            case nodes.Add():
                # As one list, since MiniJinja limits nesting and templates join dozens of strings.
                parts = (marked(self.expression(one)) for one in _addends(node))
                return shim("add_", f"[{', '.join(parts)}]")
            case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=str(name))) if (
                name in _METHODS
            ):
                is_attribute = literal(isinstance(node, nodes.Getattr))
                return shim("member_", self.expression(node.node), literal(name), is_attribute)
        return super().expression(node)

    def operation(self, node: nodes.Node) -> str:
        match node:
            case nodes.Compare():
                sides = [node.expr, *(one.expr for one in node.ops)]
                names = " ".join(one.op for one in node.ops)
                return python("comparison", names, *map(self._given, sides))
            case nodes.Mul():
                return shim("multiply_", self._given(node.left), self._given(node.right))
            case nodes.BinExpr():
                sides = [node.left, node.right]
                return python("arithmetic", node.operator, *map(self._given, sides))
            case nodes.Getitem(arg=nodes.Slice() as cut):
                ends = (
                    self._given(end) if end else "none" for end in (cut.start, cut.stop, cut.step)
                )
                return shim("slice_", self._given(node.node), *ends)
            case nodes.Test() if node.name not in _PLAIN_TESTS:
                return python("test", node.name, self._given(node.node), *self._all_given(node))
            case nodes.Filter(node=nodes.Expr() as given):
                return self._filter(node, self.operand(given))
            case nodes.Call(node=nodes.Getattr() as method):
                return self._method(node, method.attr, self.operand(method.node))
            case nodes.Call(node=nodes.Name() as function):
                return self._function(node, function.name)
            case nodes.Call():
                raise UntranslatableError("it calls the result of an expression")
        return super().operation(node)

    def _given(self, node: nodes.Node) -> str:
        return marked(self.operand(node))

    def _all_given(self, node: Call, start: int = 0) -> list[str]:
        given = list(map(self._given, node.args[start:]))
        given += [f"*{self.operand(node.dyn_args)}"] if node.dyn_args else []
        given += [f"{pair.key}={self._given(pair.value)}" for pair in node.kwargs]
        return given + ([f"**{self.operand(node.dyn_kwargs)}"] if node.dyn_kwargs else [])

    def _filter(self, node: nodes.Filter, value: str) -> str:
        name, is_bare = node.name, not (node.args or node.kwargs)
        # An unknown filter is an error to Jinja too.
        if name in TEXT_FILTERS or name not in JINJA_FILTERS:
            return python("filter", name, marked(value), *self._all_given(node))
        if node.dyn_args or node.dyn_kwargs:
            raise UntranslatableError(f"it unpacks the arguments of `{name}`")
        if name in ("default", "d"):
            given = self._by_name(node)
            fallback, if_false = given.get("default_value", "''"), given.get("boolean", "false")
            return f"{value}|default({fallback}, not not {if_false})"
        if name in ("list", "first", "last", "items") and is_bare:
            members = _mapping(value) if name == "items" else iterable(value)
            return f"{members}|list|{name}" if name != "items" else f"{members}|items|list"
        if name == "reverse" and is_bare:
            return shim("slice_", marked(value), "none", "none", "-1")
        if name in _ORDERING:
            members = _mapping(value) if name == "dictsort" else f"{iterable(value)}|list"
            arguments = map("=".join, self._by_name(node).items())
            return f"{members}|{name}({', '.join(arguments)})"
        if name in _SELECTING or name == "map":
            return shim("built_", f"{iterable(value)}|{name}{self._by_member(node)}|list")
        raise UntranslatableError(f"it uses the filter `{name}`")

    def _by_name(self, node: nodes.Filter) -> dict[str, str]:
        """A filter's arguments by Jinja's names for them."""
        names = list(inspect.signature(JINJA_FILTERS[node.name]).parameters)
        names = names[names.index("value") + 1 :]
        given = dict(zip(names, map(self.operand, node.args), strict=False))
        given |= {str(pair.key): self.operand(pair.value) for pair in node.kwargs}
        if len(given.keys() & set(names)) < len(node.args) + len(node.kwargs):
            raise UntranslatableError(f"it gives `{node.name}` arguments that it does not take")
        return given

    def _by_member(self, node: nodes.Filter) -> str:
        """The arguments of a filter that applies a test, or another filter, to each member."""
        at = _SELECTING.get(node.name, 0)
        if node.name == "map" and not node.args:
            # To Jinja, a default of none is no default.
            given = (
                f"{one.key}=[{self.operand(one.value)}]|reject('none')|first" for one in node.kwargs
            )
            return f"({', '.join(given)})"
        if len(node.args) <= at:
            return self.arguments(node)
        name, is_map = getattr(node.args[at], "value", None), node.name == "map"
        if not isinstance(name, str) or (is_map and name not in TEXT_FILTERS):
            raise UntranslatableError(
                f"it gives `{node.name}` a filter or test that is not carried over"
            )
        if name in _PLAIN_TESTS:
            return self.arguments(node)
        before = list(map(self.operand, node.args[:at]))
        applied = ["'member_'", "'filter'" if is_map else "'test'", self.operand(node.args[at])]
        return f"({', '.join([*before, *applied, *self._all_given(node, at + 1)])})"

    def _method(self, node: nodes.Call, name: str, value: str) -> str:
        count = len(node.args)
        is_plain = not (node.kwargs or node.dyn_args or node.dyn_kwargs)
        if is_plain and not count and name in ("items", "keys", "values"):
            return f"{_mapping(value)}.{name}()|list"
        if is_plain and not count and name == "copy":
            # Nothing can change a value in place, so it is its own copy.
            return value
        if is_plain and count in (1, 2) and name == "get":
            return shim(
                "get_", _mapping(value), *map(self.operand, node.args), *["none"] * (2 - count)
            )
        called = python("method", name, marked(value), *self._all_given(node))
        if name.endswith("partition"):
            return shim("three_", f"{called}|list")
        return called + "|list" * (name in CUTTING_METHODS)

    def _function(self, node: nodes.Call, name: str) -> str:
        if name == "raise_exception":
            return f"({python('text', '', *self._all_given(node))}|refuse_)"
        if name == "strftime_now":
            return python("date", name, *self._all_given(node))
        if name == "namespace":
            given = self.arguments(node)
            return f"namespace(dict(dict{given}, {NAMESPACE}=true))"
        if name == "dict":
            return shim("built_", name + self.arguments(node))
        if name in ("range", "loop"):
            return name + self.arguments(node) + "|list" * (name == "range")
        return f"{name}({', '.join(self._all_given(node))})"


def _addends(node: nodes.Node) -> list[nodes.Node]:
    return [*_addends(node.left), node.right] if isinstance(node, nodes.Add) else [node]


def require_carried(tree: nodes.Template) -> None:
    """Raise UntranslatableError for a construct that is inexact because of where it stands."""
    names = list(tree.find_all(nodes.Name))
    bound = {one.name for one in names if one.ctx != "load"}
    bound |= {macro.name for macro in tree.find_all(nodes.Macro)}
    called = {getattr(call.node, "name", "") for call in tree.find_all(nodes.Call)}
    namespaces = {one.name for one in tree.find_all(nodes.NSRef)}
    taken = (bound | {one.name for one in names} | namespaces) & _OWN_NAMES
    for name in sorted(taken | (bound & called & _FUNCTIONS)):
        raise UntranslatableError(f"it gives the name `{name}` a meaning of its own")
    for parent, node in _pairs(tree):
        is_called = isinstance(parent, nodes.Call) and parent.node is node
        if isinstance(node, nodes.Name) and node.name not in bound:
            is_asked_for = isinstance(parent, nodes.Test) and parent.name in _PLAIN_TESTS
            if node.name in _NOT_CARRIED or (
                node.name in _FUNCTIONS and not (is_called or is_asked_for)
            ):
                raise UntranslatableError(f"it uses `{node.name}` as a value")
        if (
            isinstance(node, nodes.Filter)
            and node.name in _LAZY
            and not _goes_through(parent, node)
        ):
            raise UntranslatableError(f"it uses the result of `{node.name}` without `list`")
        if (
            isinstance(node, nodes.For)
            and (node.else_ or node.recursive)
            and _breaks_out(node.body)
        ):
            raise UntranslatableError("it breaks off a loop that has an else or is recursive")
        is_scope = isinstance(
            node, nodes.With | nodes.Scope | nodes.AssignBlock | nodes.FilterBlock
        )
        if is_scope and _breaks_out(node.iter_child_nodes()):
            raise UntranslatableError("it breaks off a loop from inside a block")


def _pairs(parent: nodes.Node) -> Iterator[tuple[nodes.Node, nodes.Node]]:
    for node in parent.iter_child_nodes():
        yield parent, node
        yield from _pairs(node)


def _goes_through(parent: nodes.Node, node: nodes.Filter) -> bool:
    """Whether only the members of a filter's result matter. Jinja gives them as a generator."""
    if node.name == "reverse" and not isinstance(parent, nodes.If | nodes.Not):
        # Of a text, it gives a text.
        return True
    match parent:
        case nodes.Filter():
            return parent.name not in ("string", "pprint", "default", "d") and parent.node is node
        case nodes.Operand():
            return parent.op in ("in", "notin")
    return isinstance(parent, nodes.Assign | nodes.Call) or getattr(parent, "iter", None) is node


def _breaks_out(body: Any) -> bool:
    return any(
        isinstance(node, nodes.Break | nodes.Continue)
        or _breaks_out(node.else_ if isinstance(node, nodes.For) else node.iter_child_nodes())
        for node in body
    )
