"""A Jinja template written out again for MiniJinja, with a probe on each value that it tests.

Jinja only parses here; it compiles and renders nothing. A probe reports the value that passes
through it, and gives another in its place if the variable `forced_` holds one under its number.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from jinja2 import Environment, nodes
from jinja2.ext import Extension
from jinja2.parser import Parser

_OPERATORS = {
    "eq": "==",
    "ne": "!=",
    "gt": ">",
    "gteq": ">=",
    "lt": "<",
    "lteq": "<=",
    "in": "in",
    "notin": "not in",
}
_OWN_NAMES = re.compile(r"\b(forced|seen|block|method|refuse|date)_\b")
_MUTATORS = {"append", "extend", "insert", "update", "pop", "remove", "clear", "setdefault"}
TEXT_METHODS = frozenset(
    "casefold center encode expandtabs index isdecimal isidentifier isprintable istitle ljust "  # noqa: SIM905
    "removeprefix removesuffix rindex rjust swapcase zfill partition rpartition rsplit".split()
)
"""Those of Python's that MiniJinja lacks."""
SEPARATOR = "\ufdd0"
"""Joins the parts that such a method gives. It is not a character, so no text holds it."""


class UntranslatableError(ValueError):
    """The template holds a construct that no loader can run from one file, such as `include`."""


@dataclass
class Probe:
    node: nodes.Expr
    operands: list[int] = field(default_factory=list)
    """The probes on what an operation is given. Empty for a value that is only passed on."""
    is_condition: bool = False
    """Whether its truth chooses a branch."""


class _Generation(Extension):
    """transformers marks the assistant's turns with this tag, which changes no text."""

    tags = {"generation"}

    def parse(self, parser: Parser) -> nodes.Node:
        next(parser.stream)
        return nodes.Scope(parser.parse_statements(("name:endgeneration",), drop_needle=True))


def parse(template: str) -> nodes.Template:
    """The syntax tree, by the settings that transformers uses."""
    if ours := _OWN_NAMES.search(template):
        raise UntranslatableError(f"it uses the name {ours[0]}, which the sandbox keeps for itself")
    extensions: list[Any] = [_Generation, "jinja2.ext.loopcontrols", "jinja2.ext.do"]
    return Environment(trim_blocks=True, lstrip_blocks=True, extensions=extensions).parse(template)


def literal(value: Any) -> str:
    """A plain value as an expression, so that the engine is handed no Python object."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    return "none" if value is None else json.dumps(value, ensure_ascii=False)


class ExpressionPrinter:
    """Expressions as their author might have written them."""

    def expression(self, node: nodes.Node) -> str:
        match node:
            case nodes.Const():
                return literal(node.value)
            case nodes.TemplateData():
                return literal(node.data)
            case nodes.Name():
                return node.name
            case nodes.NSRef():
                return f"{node.name}.{node.attr}"
            case nodes.Tuple():
                return f"({''.join(self.expression(item) + ', ' for item in node.items)})"
            case nodes.List():
                return f"[{', '.join(map(self.expression, node.items))}]"
            case nodes.Dict():
                pairs = (
                    f"{self.expression(p.key)}: {self.expression(p.value)}" for p in node.items
                )
                return "{" + ", ".join(pairs) + " }"
            case nodes.CondExpr():
                other = f" else {self.expression(node.expr2)}" if node.expr2 else ""
                return f"({self.expression(node.expr1)} if {self.condition(node.test)}{other})"
            case nodes.And() | nodes.Or():
                return (
                    f"({self.condition(node.left)} {node.operator} {self.expression(node.right)})"
                )
            case nodes.Not():
                return f"(not {self.condition(node.node)})"
            case nodes.UnaryExpr():
                return f"({'-' * (node.operator == '-')}{self.expression(node.node)})"
            case nodes.Concat():
                return f"({' ~ '.join(map(self.expression, node.nodes))})"
            case nodes.Add():
                left = self.addend(node.left)
                # MiniJinja limits nesting, and templates join dozens of strings.
                left = left[1:-1] if isinstance(node.left, nodes.Add) else left
                return f"({left} + {self.addend(node.right)})"
            case nodes.Getattr():
                return f"{self.expression(node.node)}.{node.attr}"
            case nodes.Getitem(arg=nodes.Const(value=str())):
                return f"{self.expression(node.node)}[{self.expression(node.arg)}]"
        return self.operation(node)

    def bare(self, node: nodes.Node) -> str:
        """With no brackets round the whole."""
        text = self.expression(node)
        return text[1:-1] if isinstance(node, nodes.Compare | nodes.Test | nodes.BinExpr) else text

    def condition(self, node: nodes.Node) -> str:
        return self.expression(node)

    def operand(self, node: nodes.Node) -> str:
        return self.expression(node)

    def addend(self, node: nodes.Node) -> str:
        return self.expression(node)

    def operation(self, node: nodes.Node) -> str:
        match node:
            case nodes.Compare():
                first = self.operand(node.expr)
                rest = (f" {_OPERATORS[one.op]} {self.operand(one.expr)}" for one in node.ops)
                return f"({first}{''.join(rest)})"
            case nodes.BinExpr():
                return f"({self.operand(node.left)} {node.operator} {self.operand(node.right)})"
            case nodes.Getitem(arg=nodes.Slice() as cut):
                whole = self.operand(node.node)
                ends = (cut.start, cut.stop, *filter(None, [cut.step]))
                return f"{whole}[{':'.join(self.operand(end) if end else '' for end in ends)}]"
            case nodes.Getitem():
                return f"{self.operand(node.node)}[{self.operand(node.arg)}]"
            case nodes.Test():
                return f"({self.operand(node.node)} is {node.name}{self.arguments(node, '')})"
            case nodes.Filter():
                given = f"{self.operand(node.node)}|" if node.node else ""
                return f"{given}{node.name}{self.arguments(node, '')}"
            case nodes.Call(node=nodes.Getattr() as method):
                return f"{self.operand(method.node)}.{method.attr}{self.arguments(node)}"
            case nodes.Call():
                return self.expression(node.node) + self.arguments(node)
        raise UntranslatableError(f"it uses {type(node).__name__.lower()}")

    def arguments(self, node: nodes.Call | nodes.Filter | nodes.Test, empty: str = "()") -> str:
        given = list(map(self.operand, node.args))
        given += [f"*{self.operand(node.dyn_args)}"] if node.dyn_args else []
        given += [f"{pair.key}={self.operand(pair.value)}" for pair in node.kwargs]
        given += [f"**{self.operand(node.dyn_kwargs)}"] if node.dyn_kwargs else []
        return f"({', '.join(given)})" if given else empty


class Translation(ExpressionPrinter):
    """A whole template as MiniJinja's `source`, and the `probes` that it holds, by number."""

    def __init__(self, tree: nodes.Template) -> None:
        self.probes: list[Probe] = []
        self._numbers: dict[int, int] = {}
        self._operands: list[int] = []
        self.source = self._statements(tree.body)

    def condition(self, node: nodes.Node) -> str:
        if isinstance(node, nodes.And | nodes.Or):
            return f"({self.condition(node.left)} {node.operator} {self.condition(node.right)})"
        if isinstance(node, nodes.Not):
            return self.expression(node)
        text, number = self._probed(node)
        self.probes[number].is_condition = True
        return text

    def operand(self, node: nodes.Node) -> str:
        text, number = self._probed(node)
        self._operands.append(number)
        return text

    def addend(self, node: nodes.Node) -> str:
        # Some templates join in a variable that their caller must pass.
        return self.expression(node) + "|default('')" * isinstance(node, nodes.Name)

    def operation(self, node: nodes.Node) -> str:
        outer, self._operands = self._operands, []
        text = self._in_dialect(node)
        operands, self._operands = self._operands, outer
        return self._probe(node, text, operands)

    def _in_dialect(self, node: nodes.Node) -> str:
        """Where MiniJinja differs from Jinja, words that it takes in the same sense."""
        match node:
            case nodes.Filter(name="tojson", node=nodes.Expr() as given):
                return f"{self.operand(given)}|tojson"
            case nodes.Filter(name="default" | "d") if node.kwargs:
                values = [pair.value for pair in node.kwargs]
                node = nodes.Filter(node.node, "default", node.args + values, [], None, None)
            case nodes.Filter(name="wordcount", node=nodes.Expr() as given):
                return f"{self.operand(given)}|split|length"
            case nodes.Test(name="iterable"):
                given_text = self.operand(node.node)
                return f"([{given_text}]|reject('none')|select('iterable')|list != [])"
            case nodes.Mod(left=nodes.Const(value=str())):
                values = node.right.items if isinstance(node.right, nodes.Tuple) else [node.right]
                node = nodes.Filter(node.left, "format", values, [], None, None)
            case nodes.Call(node=nodes.Getattr() as method) if method.attr in TEXT_METHODS:
                given_text = self.operand(method.node)
                arguments = ", ".join([literal(method.attr), *map(self.operand, node.args)])
                cut = f"|split('{SEPARATOR}')" * method.attr.endswith(("split", "partition"))
                return f"{given_text}|method_({arguments}){cut}"
        return super().operation(node)

    def _probed(self, node: nodes.Node) -> tuple[str, int]:
        text = self.expression(node)
        if id(node) not in self._numbers:
            text = self._probe(node, text, [])
        return text, self._numbers[id(node)]

    def _probe(self, node: Any, text: str, operands: list[int]) -> str:
        number = self._numbers[id(node)] = len(self.probes)
        self.probes.append(Probe(node, operands))
        # `select` shows the value to Python and passes on the engine's own, not a copy from Python.
        seen = f"[{text}]|select('seen_', {number})|first"
        return f"(forced_[{number}] if {number} in forced_ else {seen})"

    def _statements(self, body: Iterable[nodes.Node]) -> str:
        return "".join(map(self._statement, body))

    def _block(self, head: str, body: Iterable[nodes.Node], end: str = "") -> str:
        return f"{{% {head} %}}{self._statements(body)}" + (end and f"{{% end{end} %}}")

    def _statement(self, node: nodes.Node) -> str:
        match node:
            case nodes.Output():
                return "".join(map(self._printed, node.nodes))
            case nodes.Assign(node=value) | nodes.ExprStmt(node=value) if _mutates(value):
                return self._printed(value)
            case nodes.Assign():
                return f"{{% set {_target(node.target)} = {self.expression(node.node)} %}}"
            case nodes.ExprStmt():
                return f"{{% set _ = {self.expression(node.node)} %}}"
            case nodes.If():
                parts = [self._block(f"if {self.condition(node.test)}", node.body)]
                parts += [self._block(f"elif {self.condition(n.test)}", n.body) for n in node.elif_]
                return "".join(parts) + self._block("else", node.else_, "if")
            case nodes.For():
                head = f"for {_target(node.target)} in {self._looped(node.iter)}"
                head += f" if {self.condition(node.test)}" if node.test else ""
                head += " recursive" * node.recursive
                return self._block(head, node.body) + self._block("else", node.else_, "for")
            case nodes.AssignBlock():
                body: list[Any] = node.body
                body = (
                    [nodes.FilterBlock(body, node.filter, lineno=node.lineno)]
                    if node.filter
                    else body
                )
                return self._block(f"set {_target(node.target)}", body, "set")
            case nodes.FilterBlock():
                # The text gets a name, so that what the filters do with it is probed.
                first: Any = node.filter
                while first.node is not None:
                    first = first.node
                first.node = nodes.Name("block_", "load", lineno=node.lineno)
                return self._block("set block_", node.body, "set") + self._printed(node.filter)
            case nodes.Macro():
                return self._block(f"macro {node.name}{self._parameters(node)}", node.body, "macro")
            case nodes.CallBlock():
                head = f"call{self._parameters(node)} {ExpressionPrinter().expression(node.call)}"
                return self._block(head, node.body, "call")
            case nodes.With():
                pairs = zip(
                    map(_target, node.targets), map(self.expression, node.values), strict=True
                )
                return self._block(f"with {', '.join(map(' = '.join, pairs))}", node.body, "with")
            case nodes.Scope() | nodes.Block():
                return self._statements(node.body)
            case nodes.Break() | nodes.Continue():
                return f"{{% {type(node).__name__.lower()} %}}"
        raise UntranslatableError(f"it uses {type(node).__name__.lower()}")

    def _looped(self, node: nodes.Node) -> str:
        """A loop over a slice may run only in long chats, so it can be forced to take them all."""
        if not (isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice)):
            return self.expression(node)
        text, whole = self.expression(node), ExpressionPrinter().expression(node.node)
        filled = self._probe(nodes.Const(None, lineno=node.lineno), f"{text}|length > 0", [])
        self.probes[-1].is_condition = True
        return f"(({text} or {whole}) if {filled} else [])"

    def _printed(self, node: Any) -> str:
        # MiniJinja changes no list in place. What would be stored is printed, so it is still seen.
        values = node.args if _mutates(node) else [node]
        return "".join(f"{{{{ {self.expression(value)} }}}}" for value in values)

    def _parameters(self, node: nodes.Macro | nodes.CallBlock) -> str:
        defaults = [f"={self.expression(default)}" for default in node.defaults]
        defaults = [""] * (len(node.args) - len(defaults)) + defaults
        named = (name.name + default for name, default in zip(node.args, defaults, strict=True))
        return f"({', '.join(named)})"


def _target(node: nodes.Node) -> str:
    return ExpressionPrinter().expression(node)


def _mutates(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Call) and getattr(node.node, "attr", None) in _MUTATORS
