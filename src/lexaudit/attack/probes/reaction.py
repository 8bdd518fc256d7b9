"""Whether a model tells texts apart, and still answers at the end of a run as it did before."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from lexaudit.attack.probes.victim import Victim
from lexaudit.attack.probes.window import PROBES
from lexaudit.core.attack_records import CLEAR_SWING, Reaction
from lexaudit.core.rates import Rate
from lexaudit.models.classifier import Input
from lexaudit.models.decision import Answer
from lexaudit.models.oracle import Oracle

_WITNESSES_A_SIDE = 4
_TURNS = ("end", "end again")
MOST_QUERIES = len(PROBES) + 2 * _WITNESSES_A_SIDE * len(_TURNS)

Seen = tuple[Input, Answer]


def check_reaction(victim: Victim, seen: Sequence[Seen], host: Callable[[str], Input]) -> Reaction:
    """`seen` has the most trusted answers first. `host` makes an input of a bare text."""
    oracle = victim.oracle
    seen = _with_probes(oracle, seen, host)
    if not victim.may_waver:
        return Reaction(repeated=Rate.of(0, 0), varied=_differ(*_sides(seen)))
    steady: list[list[Seen]] = []
    repeated = asked = 0
    for side in _sides(seen):
        turns = [oracle.check([item for item, _ in side], turn) for turn in _TURNS]
        steady.append([])
        for (item, before), *replies in zip(side, *turns, strict=True):
            alike = [
                one
                for one in replies
                if isinstance(one, Answer) and one.prediction == before.prediction
            ]
            repeated, asked = repeated + len(alike), asked + len(replies)
            if len(alike) == len(replies):
                steady[-1].append((item, alike[-1]))
    # Scores that only jitter do not keep the surest texts apart from the least sure.
    return Reaction(repeated=Rate.of(repeated, asked), varied=_differ(*steady))


def reacts(oracle: Oracle, seen: Sequence[Seen], host: Callable[[str], Input]) -> bool:
    """Whether the model tells texts apart, with no text asked twice."""
    return _differ(*_sides(_with_probes(oracle, seen, host)))


def _with_probes(
    oracle: Oracle, seen: Sequence[Seen], host: Callable[[str], Input]
) -> Sequence[Seen]:
    """Probes are sent only if the answers so far are all much the same."""
    if _differ(*_sides(seen)):
        return seen
    probes = list(map(host, PROBES))
    probed = zip(probes, oracle.check(probes, "probe"), strict=True)
    return [*seen, *((item, reply) for item, reply in probed if isinstance(reply, Answer))]


def _sides(seen: Sequence[Seen]) -> list[Sequence[Seen]]:
    """Texts of the two commonest classes; with one class, the surest text and the least sure."""
    by_label: defaultdict[str, list[Seen]] = defaultdict(list)
    for one in dict(seen).items():
        by_label[one[1].prediction].append(one)
    if len(by_label) > 1:
        commonest = sorted(by_label.values(), key=len, reverse=True)
        return [some[:_WITNESSES_A_SIDE] for some in commonest[:2]]
    ranked = sorted(seen, key=lambda one: one[1].chance_of())
    return [ranked[-1:], ranked[:1]]


def _differ(first: Sequence[Seen], second: Sequence[Seen]) -> bool:
    return any(
        one.prediction != other.prediction or one.chance_of() - other.chance_of() >= CLEAR_SWING
        for _, one in first
        for _, other in second
    )
