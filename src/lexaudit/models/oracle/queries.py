"""What the oracle is asked, and what it gives back."""

import hashlib
import json
from dataclasses import dataclass, field

from lexaudit.models.classifier import Input
from lexaudit.models.decision import Answer

CHECKS = "checks"


class BudgetError(RuntimeError):
    """A search asked for more than its budget."""


@dataclass(frozen=True, slots=True)
class Failure:
    """The model raised an error on this input, or replied with no answer."""

    message: str
    may_pass: bool = field(default=False, compare=False)
    replied: bool = False
    """If so, the model works: it refused, was filtered, or named no single label."""


@dataclass
class Budget:
    """Counts distinct inputs, cached or not, so that no result depends on the cache."""

    limit: int
    asked: set[str] = field(default_factory=set)

    @property
    def left(self) -> int:
        return self.limit - len(self.asked)


@dataclass(frozen=True, slots=True)
class Query:
    input: Input
    budget: Budget
    payer: str
    """Whose count grows if the model has not been sent this input before."""
    turn: str = ""
    """An input is sent again under each new turn."""
    key: str = field(init=False)

    def __post_init__(self) -> None:
        digest = hashlib.blake2b((json.dumps(self.input) + self.turn).encode(), digest_size=12)
        object.__setattr__(self, "key", digest.hexdigest())


Reply = Answer | Failure
