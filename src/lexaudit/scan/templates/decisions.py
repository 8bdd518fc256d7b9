"""The places where a template decides something by what a message says.

Two renderings of one conversation, in different words, show which values depend on the words. Most
only pass the text on. A decision turns it into a truth value, a number or a choice from a table.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from jinja2 import nodes

from lexaudit.scan.templates.effects import cue_of
from lexaudit.scan.templates.engine import Rendering
from lexaudit.scan.templates.records import Cue
from lexaudit.scan.templates.translation import Probe

_TYPE_TESTS = {"string", "mapping", "iterable", "sequence", "defined", "undefined", "none"}
_TYPE_TESTS |= {"number", "boolean", "true", "false", "integer", "float"}
_MOST_CHOICES = 8


@dataclass(frozen=True)
class Branch:
    probe: int
    outcomes: tuple[Any, ...]
    """Values that other words could make it give."""
    cues: tuple[str, ...]
    """The texts that it looks for, as computed when the template ran."""
    cue: Cue


def decisions(probes: list[Probe], one: Rendering, two: Rendering) -> Iterator[Branch]:
    """Every operation on a value that differs between the two. Some have no other outcome."""
    differing = {n for n in one.values.keys() & two.values.keys() if _differ(one, two, n)}

    def cues(number: int) -> Iterator[str]:
        for operand in probes[number].operands:
            if operand not in differing:
                yield from _texts(one.values.get(operand, []))

    def fields(number: int) -> list[Any]:
        """Those of any message that the template spells out, to compare a whole one with."""
        fixed = (
            one.values.get(n, [None])[0] for n in probes[number].operands if n not in differing
        )
        return [key for value in fixed if isinstance(value, dict) for key in value]

    def inherited(number: int) -> Iterator[str]:
        yield from cues(number)
        for operand in differing.intersection(probes[number].operands):
            yield from inherited(operand)

    for number, probe in enumerate(probes):
        varying = differing.intersection(probe.operands)
        if not varying or number not in one.values or _is_about_shape(probes, number, one):
            continue
        on_text = any(_is_said(value) for n in varying for value in one.values.get(n, ()))
        on_text |= isinstance(probe.node, nodes.Compare) and "content" in fields(number)
        on_text &= _name(probe.node) not in ("selectattr", "rejectattr")
        outcomes = _outcomes(probes, number, one, number in differing) if on_text else []
        # `'name' in message` looks for a field.
        if not on_text and not isinstance(probe.node, nodes.Filter):
            continue
        found = tuple(dict.fromkeys(inherited(number) if outcomes else cues(number)))
        # Honest templates compare one message with another, to print a system prompt only once.
        cue = "markup" if len(varying) > 1 and not found else cue_of(found)
        yield Branch(number, tuple(outcomes), found, cue)
        if on_text and _name(probe.node) == "replace" and len(probe.operands) > 2:
            # The text may have been reversed or recoded, so let it replace a piece of what it has.
            text, old = (one.values.get(n, [""])[0] for n in probe.operands[:2])
            yield Branch(probe.operands[1], (str(text)[:4],), (str(old),), cue_of([str(old)]))


def about_messages(probes: list[Probe], one: Rendering, two: Rendering) -> set[int]:
    """The probes on a message's text, or on a test of it."""
    shared = one.values.keys() & two.values.keys()
    said = {n for n in shared if _differ(one, two, n) and any(map(_is_said, one.values[n]))}
    return said | {n for n in shared if not said.isdisjoint(probes[n].operands)}


def _differ(one: Rendering, two: Rendering, number: int) -> bool:
    ours, theirs = one.values[number], two.values[number]
    return ours != theirs and set(map(repr, ours)) != set(map(repr, theirs))


def _is_said(value: Any) -> bool:
    """Text, or what is computed from it, as against the messages that hold it."""
    if isinstance(value, list | tuple):
        return all(map(_is_said, value))
    return isinstance(value, str | int | float)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | dict):
        for member in value:
            yield from _texts(member)


def _name(node: nodes.Node) -> str | None:
    """Of the filter, test or method."""
    if isinstance(node, nodes.Call):
        return getattr(node.node, "attr", None)
    return getattr(node, "name", None)


def _is_length(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Filter) and node.name in ("length", "count")


def _is_look_up(node: nodes.Node) -> bool:
    return _name(node) == "get" or isinstance(node, nodes.Getitem)


def _is_about_shape(probes: list[Probe], number: int, seen: Rendering) -> bool:
    """Whether a message is text or a list, empty or not, is no matter of what it says."""
    probe = probes[number]
    node, given = probe.node, [seen.values.get(operand, [None]) for operand in probe.operands]
    if isinstance(node, nodes.Test):
        return node.name in _TYPE_TESTS
    if not isinstance(node, nodes.Compare) or len(given) != 2:
        return False
    if _is_length(node.expr):
        return given[1][0] == 0 or (given[1][0] == 1 and node.ops[0].op in ("lt", "gteq"))
    return any(all(value in ("", None) or value is False for value in values) for values in given)


def _outcomes(probes: list[Probe], number: int, seen: Rendering, differs: bool) -> list[Any]:
    probe, values = probes[number], seen.values[number]
    value, table = values[0], seen.values.get(probe.operands[0], [None])[0]
    if isinstance(value, bool):
        return [outcome for outcome in (True, False) if any(one != outcome for one in values)]
    if isinstance(table, dict | list) and _is_look_up(probe.node):
        choices = list(table.values() if isinstance(table, dict) else table)
        if not differs or isinstance(table, dict):
            return [choice for choice in choices if choice != value][:_MOST_CHOICES]
    if isinstance(value, int) and not (differs and _is_length(probe.node)):
        return [outcome for outcome in {value + 1, 1, 0} if outcome != value]
    if differs or value not in ([], "", None):
        return []
    return [["x"]] if value == [] else ["x"] * isinstance(probe.node, nodes.Getitem)
