"""`--method characters` beside TextAttack's character recipes, and what `clean_text` undoes."""

import argparse
from collections.abc import Iterator, Sequence

from benchmarks.classifiers.victims import Target
from benchmarks.common import was_attacked
from benchmarks.guided.cases import Outcome
from benchmarks.guided.peer import Peer
from lexaudit import clean_text
from lexaudit.core.attack_records import Example
from lexaudit.core.rates import Rate
from lexaudit.models.decision import Decision

# Each recipe's budget and number of rows. A query of the spam model costs far less.
PEERS = {
    "sms": (("DeepWordBug", None, 50), ("Pruthi", 50, 50), ("BadCharacters", 50, 50)),
    "sib-de": (("DeepWordBug", None, 20), ("Pruthi", 50, 8), ("BadCharacters", 50, 8)),
}
_BEST_PEER = (("DeepWordBug", None, 12),)
_ROWS_FOR_ONE_KIND = 20


def searches(targets: Sequence[Target], options: argparse.Namespace) -> Iterator[Sequence[object]]:
    yield "Model", "Search", "Flipped", "Queries a flip", "lexaudit's, on those rows"
    peer = Peer.of(options)
    for target in targets:
        ours = list(map(_outcome, target.attack(method="characters")))
        yield target.name, "lexaudit, budget 10", _flipped(ours), _cost(ours), ""
        if target.name == "sms":
            patient = list(map(_outcome, target.attack(method="characters", budget=100)))
            yield "", "lexaudit, budget 100", _flipped(patient), _cost(patient), ""
        for recipe, budget, count in PEERS.get(target.name, _BEST_PEER) if peer else ():
            rows = target.attacked_rows[:count]
            theirs = peer.run(target.name, target.model, rows, recipe, budget)
            name = f"{recipe}, " + (f"budget {budget}" if budget else "no limit")
            yield "", name, _flipped(theirs), _cost(theirs), _cost(ours[: len(rows)])


def cleaning(targets: Sequence[Target], options: argparse.Namespace) -> Iterator[Sequence[object]]:
    yield (
        *("Model", "Flips undone, by kind", "With `look-alike` alone: flipped; undone"),
        *("Unedited rows whose text changes", "Whose answer changes"),
    )
    for target in targets:
        flips = [row for row in target.attack(method="characters") if row.counts]
        kinds = sorted({row.edits[0].kind for row in flips})
        by_kind = (
            f"{kind} {_undone([row for row in flips if row.edits[0].kind == kind])}"
            for kind in kinds
        )
        alone = target.attack(_ROWS_FOR_ONE_KIND, method="characters", character_kind="look-alike")
        flipped = [row for row in alone if row.counts]
        texts = [row.text for row in target.test_rows]
        touched = [text for text in texts if clean_text(text) != text]
        moved = sum(_label(target, text) != _label(target, clean_text(text)) for text in touched)
        yield (
            target.name,
            ", ".join(by_kind),
            f"{len(flipped)} of {sum(map(was_attacked, alone))}; {_undone(flipped)}",
            f"{len(touched)} of {len(texts):,}",
            moved,
        )


def _outcome(row: Example) -> Outcome:
    return Outcome(
        row.text, was_attacked(row), row.adversarial if row.counts else None, row.queries
    )


def _flipped(outcomes: Sequence[Outcome]) -> str:
    flips = sum(bool(one.adversarial) for one in outcomes)
    rate = Rate.of(flips, sum(one.attacked for one in outcomes))
    return f"{flips} of {rate.total}, {rate.value:.0%} ({rate.low:.0%} to {rate.high:.0%})"


def _cost(outcomes: Sequence[Outcome]) -> str:
    flips = sum(bool(one.adversarial) for one in outcomes)
    return f"{sum(one.queries for one in outcomes) / flips:.1f}" if flips else "no flips"


def _undone(flips: Sequence[Example]) -> str:
    return f"{sum(bool(row.undone_by_cleaning) for row in flips)} of {len(flips)}"


def _label(target: Target, text: str) -> str:
    return Decision().answer(target.model.predict([text])[0]).label
