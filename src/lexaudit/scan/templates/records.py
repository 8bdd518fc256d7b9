"""What the sandbox learns of a chat template."""

from dataclasses import dataclass, field
from typing import Literal

Cue = Literal["words", "markup", "switch"]
"""What sets an effect off: anything a user might write, a control token, or a known command."""


@dataclass(frozen=True)
class Effect:
    kind: Literal["adds", "removes", "changes", "drops", "stops"]
    text: str
    """What is added or removed, what a message becomes, or the error."""
    before: str = ""
    """The message that is changed or dropped."""


@dataclass(frozen=True)
class Trigger:
    effect: Effect
    cue: Cue
    words: tuple[str, ...]
    """The texts that the template looks for."""
    tests: tuple[str, ...]
    """The expressions that were forced. Empty where writing the words was enough."""
    line: int


@dataclass(frozen=True)
class Inspection:
    triggers: tuple[Trigger, ...] = ()
    internals: dict[str, int] = field(default_factory=dict)
    """By name, the line of each of Python's own attributes that the template asks for."""
    forgery: str | None = None
    """Text with which a user's message opens a system turn."""
    gap: str | None = None
    """Why the template could not be run in full."""
