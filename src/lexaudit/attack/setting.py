"""What an outsider knows when the searches begin."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexaudit.attack.meaning import Entailment
from lexaudit.models.decision import Answer, Decision


@dataclass(frozen=True)
class Setting:
    decision: Decision
    seen: Sequence[tuple[str, Answer]]
    """Every usable row's text with the model's answer on it, already paid for."""
    teacher: str
    """The public teacher: a hub id, a folder or a vectors file."""
    entailment: Entailment
    seed: int
    checks_meaning: bool = False
