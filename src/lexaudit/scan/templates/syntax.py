"""A template's syntax tree, and its expressions as text. Jinja only parses; it renders nothing."""

import json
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


class UntranslatableError(ValueError):
    """The template holds a construct that the scan cannot run exactly as transformers does."""


class _Generation(Extension):
    """transformers marks the assistant's turns with this tag, which changes no text."""

    tags = {"generation"}

    def parse(self, parser: Parser) -> nodes.Node:
        next(parser.stream)
        return nodes.Scope(parser.parse_statements(("name:endgeneration",), drop_needle=True))


def parse(template: str) -> nodes.Template:
    """The syntax tree, by the settings that transformers uses."""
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
