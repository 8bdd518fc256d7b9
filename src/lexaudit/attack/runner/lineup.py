"""Which methods a run uses, and how they share a row's budget."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from lexaudit.attack.methods.contract import Method
from lexaudit.attack.methods.registry import FALLBACK_METHOD, METHODS
from lexaudit.attack.options import AttackOptions
from lexaudit.core.errors import InputError

_LEAST_BUDGET_TO_SHARE = 15
_QUERIES_UNASKED = 2
# Among foreign rows, a few with names in them read as English.
_LEAST_ENGLISH_SHARE = 0.05


@dataclass(frozen=True)
class Lineup:
    """The methods of a run, by their part in it."""

    asked: tuple[str, ...]
    unasked: tuple[str, ...] = ()
    """They get a few queries on the rows that the asked ones could edit."""
    fallback: str | None = None
    """It gets the other rows, with their whole budget."""

    @classmethod
    def of(cls, options: AttackOptions, auditing: bool, english_share: float) -> "Lineup":
        if options.method or not auditing:
            if options.character_kind and FALLBACK_METHOD not in options.methods:
                raise InputError("--character-kind needs --method characters; add that.")
            return cls(options.methods)
        if english_share < _LEAST_ENGLISH_SHARE:
            return cls((), fallback=FALLBACK_METHOD)
        shares = options.budget >= _LEAST_BUDGET_TO_SHARE
        unasked = tuple(name for name, entry in METHODS.items() if shares and entry.joins_audit)
        return cls(options.methods, unasked, FALLBACK_METHOD)

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.asked, *self.unasked, *([self.fallback] if self.fallback else []))

    def budgets(self, budget: int, methods: Mapping[str, Method]) -> dict[str, int]:
        """Even shares of a row's queries. What one method cannot use goes to the others."""
        shares = {name: _QUERIES_UNASKED for name in self.unasked if name in methods}
        modest_first = sorted(self.asked, key=lambda name: methods[name].queries_wanted)
        for at, name in enumerate(modest_first):
            even = (budget - 1 - sum(shares.values())) // (len(self.asked) - at)
            shares[name] = min(even, methods[name].queries_wanted)
        if self.fallback:
            shares[self.fallback] = min(budget - 1, methods[self.fallback].queries_wanted)
        return shares


def suited_to(task: str, lineup: Lineup, options: AttackOptions) -> Lineup:
    """Without the methods of other tasks and, unless the user chose, with this task's own."""

    def suits(name: str) -> bool:
        return METHODS[name].only_for in (None, task)

    for name in (name for name in options.method if not suits(name)):
        others = ", ".join(filter(suits, METHODS))
        raise InputError(f"--method {name} does not suit a model for {task}; choose from {others}.")
    own = ("entities",) * (task == "entities" and not options.method and options.budget > 3)
    asked, unasked = ([*filter(suits, names)] for names in (lineup.asked, lineup.unasked))
    return replace(lineup, asked=(*own, *asked), unasked=tuple(unasked))
