"""A Jinja template written out again for MiniJinja, with a probe on each value that it tests.

Where transformers renders a template, its translation gives the same text. What cannot be carried
over so raises UntranslatableError. Where Jinja would stop with an error, the translation goes on,
so that no error hides what follows it.

A probe reports the value that passes through it, and gives another in its place if the variable
`forced_` holds one under its number.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from jinja2 import nodes

from lexaudit.scan.templates.dialect import Dialect, iterable, marked, python, require_carried, shim
from lexaudit.scan.templates.operations import UNDEFINED
from lexaudit.scan.templates.syntax import ExpressionPrinter, UntranslatableError, literal

_DEEPEST_FORCED_CALL = 6


@dataclass
class Probe:
    node: nodes.Expr
    operands: list[int] = field(default_factory=list)
    """The probes on what an operation is given. Empty for a value that is only passed on."""
    is_condition: bool = False
    """Whether it is a truth value, or its truth chooses a branch."""


class Translation(Dialect):
    """A whole template as MiniJinja's `source`, and the `probes` that it holds, by number."""

    def __init__(self, tree: nodes.Template) -> None:
        super().__init__(tree)
        require_carried(tree)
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

    def operation(self, node: nodes.Node) -> str:
        outer, self._operands = self._operands, []
        text = super().operation(node)
        operands, self._operands = self._operands, outer
        return self._probe(node, text, operands)

    def _probed(self, node: nodes.Node) -> tuple[str, int]:
        text = self.expression(node)
        if id(node) not in self._numbers:
            text = self._probe(node, text, [])
        return text, self._numbers[id(node)]

    def _probe(self, node: Any, text: str, operands: list[int]) -> str:
        number = self._numbers[id(node)] = len(self.probes)
        self.probes.append(Probe(node, operands, isinstance(node, nodes.Compare | nodes.Test)))
        # `select` shows the value to Python and passes on the engine's own, not a copy from Python.
        seen = f"[{text}]|select('seen_', {number})|first"
        return f"(forced_[{number}] if {number} in forced_ else {seen})"

    def _statements(self, body: Iterable[nodes.Node]) -> str:
        return "".join(map(self._statement, body))

    def _scope(self, body: list[nodes.Node]) -> str:
        """What is set in the body is not seen outside it."""
        return f"{{% with %}}{self._statements(body)}{{% endwith %}}" if body else ""

    def _statement(self, node: nodes.Node) -> str:
        match node:
            case nodes.Output():
                return "".join(map(self._printed, node.nodes))
            case nodes.Assign():
                return f"{{% set {_target(node.target)} = {self.expression(node.node)} %}}"
            case nodes.ExprStmt():
                return f"{{% set block_ = {self.expression(node.node)} %}}"
            case nodes.If():
                branches = (
                    f"if {self.condition(one.test)} %}}{self._statements(one.body)}{{% el"
                    for one in (node, *node.elif_)
                )
                return f"{{% {''.join(branches)}se %}}{self._statements(node.else_)}{{% endif %}}"
            case nodes.For():
                head = f"for {_target(node.target)} in {self._looped(node)}"
                head += f" if {self.condition(node.test)}" if node.test else ""
                head += " recursive" * node.recursive
                body, otherwise = self._statements(node.body), self._scope(node.else_)
                return f"{{% {head} %}}{body}{{% else %}}{otherwise}{{% endfor %}}"
            case nodes.AssignBlock():
                start, value = self._captured(node)
                return f"{start}{{% set {_target(node.target)} = {self.expression(value)} %}}"
            case nodes.FilterBlock():
                start, value = self._captured(node)
                return start + self._printed(value)
            case nodes.Macro():
                names, body = self._callable(node)
                return f"{{% macro {node.name}({names}) %}}{body}{{% endmacro %}}"
            case nodes.CallBlock():
                # The call itself must stay bare, so only its arguments are probed.
                call, (names, body) = Dialect.operation(self, node.call), self._callable(node)
                return f"{{% call({names}) {call} %}}{body}{{% endcall %}}"
            case nodes.With():
                # All the values are worked out before any name is bound.
                values = f"{{% set block_ = [{', '.join(map(self.expression, node.values))}] %}}"
                pairs = (f"{_target(one)} = block_[{at}]" for at, one in enumerate(node.targets))
                body = self._statements(node.body)
                return f"{values}{{% with {', '.join(pairs)} %}}{body}{{% endwith %}}"
            case nodes.Scope():
                return self._scope(node.body)
            case nodes.Break() | nodes.Continue():
                return f"{{% {type(node).__name__.lower()} %}}"
        raise UntranslatableError(f"it uses {type(node).__name__.lower()}")

    def _captured(self, node: nodes.AssignBlock | nodes.FilterBlock) -> tuple[str, nodes.Node]:
        """A block's text under a name, so that what its filters do with it is probed."""
        text = nodes.Name("block_", "load", lineno=node.lineno)
        if node.filter:
            first: Any = node.filter
            while first.node is not None:
                first = first.node
            first.node = text
        return f"{{% set block_ %}}{self._scope(node.body)}{{% endset %}}", node.filter or text

    def _looped(self, loop: nodes.For) -> str:
        """A loop over a slice may run only in long chats, so it can be forced to take them all."""
        node, whole = loop.iter, "[]"
        members = f"{iterable(self.expression(node))}|list"
        if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice):
            whole = f"{iterable(Dialect(self.tree).expression(node.node))}|list"
        self.probes.append(Probe(nodes.Const(None, lineno=node.lineno), is_condition=True))
        return shim("looped_", members, str(len(self.probes) - 1), whole, _filler(loop.target))

    def _printed(self, node: nodes.Node) -> str:
        text = self.expression(node)
        is_text = isinstance(node, nodes.TemplateData | nodes.Concat)
        return f"{{{{ {text if is_text else python('text', '', marked(text))} }}}}"

    def _callable(self, node: nodes.Macro | nodes.CallBlock) -> tuple[str, str]:
        """Its parameters and body. Jinja takes a default only for an argument that is left out."""
        names = [name.name for name in node.args]
        defaults = [*[None] * (len(names) - len(node.defaults)), *node.defaults]
        start = "".join(
            f"{{% if {name} is undefined %}}"
            + (f"{{% set {name} = {self.expression(default)} %}}" if default else "")
            + f"{{% elif {name} == {literal(UNDEFINED)} %}}"
            + f"{{% set {name} = undefined_ %}}{{% endif %}}"
            for name, default in zip(names, defaults, strict=True)
        )
        # A forced condition can make a macro call itself for ever.
        return ", ".join(names), (
            f"{{% if not forced_ or result_.depth < {_DEEPEST_FORCED_CALL} %}}"
            "{% set result_.depth = result_.depth + 1 %}"
            f"{start}{self._statements(node.body)}"
            "{% set result_.depth = result_.depth - 1 %}{% endif %}"
        )


def _target(node: nodes.Node) -> str:
    return ExpressionPrinter().expression(node)


def _filler(target: nodes.Node) -> str:
    """An empty value that the loop's names can be bound to."""
    is_tuple = isinstance(target, nodes.Tuple)
    return f"[{', '.join(map(_filler, target.iter_child_nodes()))}]" if is_tuple else "''"
