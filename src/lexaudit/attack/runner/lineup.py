"""Which methods a run uses, which rows each of them takes, and how they share a row's budget."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from lexaudit.attack.methods.contract import Method
from lexaudit.attack.methods.options import USUAL_BUDGET
from lexaudit.attack.methods.registry import (
    ADVERSARY_METHOD,
    FALLBACK_METHOD,
    METHODS,
    OWN_VARIATIONS,
    RECURRING,
)
from lexaudit.attack.options import AttackOptions
from lexaudit.core.attack_records import Attempt, Threat
from lexaudit.core.errors import InputError
from lexaudit.lexicon.variations import VARIATIONS
from lexaudit.models.decision import Answer, Decision

_QUERIES_UNASKED = 2
_CLASSES = "classification"
# Among foreign rows, a few with names in them read as English.
_LEAST_ENGLISH_SHARE = 0.05


@dataclass(frozen=True)
class Lineup:
    """The methods of a run, by their part in it."""

    budget: int | None
    """The user's cap on all that a row is sent."""
    searches: tuple[str, ...]
    fixed: Mapping[str, int]
    """They try a set list of edits, of at most this many. With no cap, they cost queries on top."""
    unasked: tuple[str, ...] = ()
    """They get a few queries on the rows that the default search could edit."""
    fallback: str | None = None
    """It gets the rows that no search could edit, with the searches' budget."""
    by_threat: bool = False
    """Whether the adversary's search takes its own rows, and leaves the others to the default."""
    extra: tuple[str, ...] = ()
    """Fixed ones that add their flips, and need not cover the rows, as a few rewordings do not."""

    @classmethod
    def of(
        cls, options: AttackOptions, auditing: bool, english_share: float, task: str = _CLASSES
    ) -> "Lineup":
        suiting = [name for name, entry in METHODS.items() if entry.only_for in (None, task)]
        for name in (name for name in options.method if name not in suiting):
            others = ", ".join(one for one in suiting if METHODS[one].may_be_named)
            raise InputError(
                f"--method {name} does not suit a model for {task}; choose from {others}."
            )
        fixed = _fixed(options, auditing and not options.method)
        searches = tuple(name for name in options.methods if name not in fixed)
        lineup = cls(
            options.budget, searches, fixed, extra=tuple({"paraphrase"} - {*options.method})
        )
        if not options.method:
            if auditing:
                lineup = lineup._for_an_audit(english_share, suiting)
            lineup = lineup._with_own_searches(options, task)
        if options.character_kind and {FALLBACK_METHOD, ADVERSARY_METHOD}.isdisjoint(lineup.names):
            raise InputError("--character-kind needs --method characters; add that.")
        return lineup

    def _for_an_audit(self, english_share: float, suiting: Collection[str]) -> "Lineup":
        if english_share < _LEAST_ENGLISH_SHARE:
            return replace(self, searches=(), fallback=FALLBACK_METHOD)
        joining = tuple(name for name in suiting if METHODS[name].joins_audit)
        is_ample = 1 + self._for_searches() >= USUAL_BUDGET
        return replace(self, unasked=joining * is_ample, fallback=FALLBACK_METHOD)

    def _with_own_searches(self, options: AttackOptions, task: str) -> "Lineup":
        """With the adversary's search and the tagger's, as far as the budget goes round."""
        own = [ADVERSARY_METHOD] * (options.threat == "adversary" and not options.reserved_edits)
        if task == _CLASSES:
            return replace(self, searches=(*own, *self.searches), by_threat=bool(own))
        own += ["entities"] * (task == "entities")
        room = (self.budget or USUAL_BUDGET) - 1 - len(self.searches) - 2 * len(self.fixed)
        return replace(self, searches=(*own[: max(room, 0)], *self.searches))

    def for_rows(self, threats: Collection[Threat]) -> "Lineup":
        """Without the methods that no row would reach, given the threats that the rows face."""
        if self.by_threat and "everyday" not in threats:
            return replace(self, searches=(ADVERSARY_METHOD,), unasked=(), fallback=None)
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.searches, *self.fixed, *self.unasked, *filter(None, [self.fallback]))

    @property
    def most_queries(self) -> int:
        """For one row, its first prediction included."""
        searching = (USUAL_BUDGET - 1) * bool(self.searches or self.fallback)
        on_top = sum(self.fixed.values()) + _QUERIES_UNASKED * (RECURRING in self.unasked)
        return self.budget or 1 + searching + on_top

    def takes(self, name: str, threat: Threat, attempts: Mapping[str, Attempt]) -> bool:
        """Whether a method gets a row, given what the methods before it made of that row."""
        if name in self.fixed:
            return True
        if name in self.searches:
            return not self.by_threat or (name == ADVERSARY_METHOD) == (threat == "adversary")
        searched = [one for one in self.searches if one in attempts]
        if name == self.fallback:
            return all(attempts[one].cause == "untried" for one in searched)
        return any(attempts[one].cause != "untried" for one in searched if one != ADVERSARY_METHOD)

    def budgets(self, methods: Mapping[str, Method]) -> dict[str, int]:
        """Each method's queries for a row. What one search cannot use goes to the others."""
        shares, whole = self._fixed_shares(), self._for_searches()
        if self.budget and "paraphrase" in shares:
            usable = min(shares["paraphrase"], methods["paraphrase"].queries_wanted)
            shares["paraphrase"], whole = usable, whole + shares["paraphrase"] - usable
        left = whole
        for name in (one for one in self.unasked if one in methods):
            shares[name] = _QUERIES_UNASKED
            left -= _QUERIES_UNASKED * bool(self.budget or name != RECURRING)
        alone = [self.fallback, ADVERSARY_METHOD if self.by_threat else None]
        shares |= {name: min(whole, methods[name].queries_wanted) for name in alone if name}
        sharing = [name for name in self.searches if name not in alone]
        sharing.sort(key=lambda one: methods[one].queries_wanted)
        for at, name in enumerate(sharing):
            own, weights = methods[name], sum(methods[one].shares for one in sharing[at:])
            # Each of the others keeps a query.
            fair = min(max(left * own.shares // weights, 1), left - len(sharing[at + 1 :]))
            shares[name] = min(fair, own.queries_wanted)
            left -= shares[name]
        return shares

    def _for_searches(self) -> int:
        spent = sum(self._fixed_shares().values())
        return self.budget - 1 - spent if self.budget else USUAL_BUDGET - 1

    def _fixed_shares(self) -> dict[str, int]:
        """Under a cap, variations get a third of it, and rewordings as much as a search does."""
        if self.budget is None:
            return dict(self.fixed)
        searches = 1 if self.by_threat else len(self.searches) or bool(self.fallback)
        others = searches + ("paraphrase" in self.fixed)
        varying = sorted(self.fixed.keys() - {"paraphrase"}, key=lambda one: (self.fixed[one], one))
        left = self.budget - 1 - others
        left = min(max(self.budget // 3, len(varying)), left) if others else left
        shares = {}
        for at, name in enumerate(varying):
            shares[name] = min(left // (len(varying) - at), self.fixed[name])
            left -= shares[name]
        if "paraphrase" in self.fixed:
            shares["paraphrase"] = (self.budget - 1 - sum(shares.values())) // others
        return shares


def _fixed(options: AttackOptions, is_default_audit: bool) -> dict[str, int]:
    """`audit` adds the variations if the budget leaves them a query."""
    named = options.named_methods
    adds_variations = is_default_audit and (options.budget or USUAL_BUDGET) > len(named) + 1
    sizes = {
        "variations": len(options.built_in_variations or VARIATIONS),
        OWN_VARIATIONS: len(options.own_variations),
        "paraphrase": METHODS["paraphrase"].load().queries_wanted if "paraphrase" in named else 0,
    }
    return {
        name: size
        for name, size in sizes.items()
        if name in named or (adds_variations and name == "variations")
    }


def threat_to(decision: Decision, answer: Answer, threat: Threat | None) -> Threat:
    """For a row with this answer. Nobody sets out to get their own text flagged."""
    return "everyday" if decision.aims_to_raise_a_flag(answer) else threat or "everyday"
