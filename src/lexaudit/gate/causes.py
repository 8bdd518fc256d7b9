"""Why the model flips: each kind of edit's rate, on the rows where it was tried."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from lexaudit.core.attack_records import CauseSummary, Example, Flip
from lexaudit.core.edits import CHARACTER_SORT, is_one_wording, main_causes_of
from lexaudit.gate.estimate import Estimator
from lexaudit.gate.trials import flip_rate, of_cause, raw_flip_rate
from lexaudit.lexicon.variations import VARIATIONS

# With less, one word or phrase is an anecdote, and counts only under its sort.
_FEWEST_TRIED, _FEWEST_FLIPPED = 5, 2
_MOST_CAUSES = 50
_TRAIN = "Train on such edits. `lexaudit harden` does that, or writes the rows for you."
_TRAIN_IT_YOURSELF = "Train on such texts. `lexaudit harden --out rows.jsonl` writes some."


def summarise_causes(
    rows: Sequence[Example], estimator: Estimator, excluded: Collection[str]
) -> tuple[CauseSummary, ...]:
    """The surest to be bad first, so that one flip in two rows does not lead.

    A variation is listed even if it flipped nothing, as a test that passed.
    """
    tried: defaultdict[str, list[Example]] = defaultdict(list)
    flips: defaultdict[str, list[tuple[Example, Flip]]] = defaultdict(list)
    sorts, own = dict[str, str](), set[str]()
    for row in rows:
        mine = row.own_variations.causes_tried if row.own_variations else ()
        own.update(mine)
        for name in {*mine, *(name for one in row.attempts.values() for name in one.causes_tried)}:
            tried[name].append(row)
        for name in (*mine, *getattr(row.attempts.get("variations"), "causes_tried", ())):
            sorts[name] = "variation"
        for name in {*getattr(row.attempts.get("entities"), "causes_tried", ())} - {"typo"}:
            sorts[name] = "variation"
        for _, flip in row.all_flips():
            for name, sort in main_causes_of(row.text, flip.edits).items():
                sorts.setdefault(name, sort)
                flips[name].append((row, flip))
    found = []
    for name, sort in sorts.items():
        is_anecdote = len(tried[name]) < _FEWEST_TRIED or len(flips[name]) < _FEWEST_FLIPPED
        if name in excluded or not (is_one_wording(name, sort) and is_anecdote):
            trials = of_cause(tried[name], name)
            found.append(
                CauseSummary(
                    name=name,
                    kind=sort,
                    rate=flip_rate(trials, estimator),
                    raw_rate=raw_flip_rate(trials),
                    remedy=_remedy(name, sort, flips[name]),
                    own=name in own,
                    excluded=name in excluded,
                    **_illustration(flips[name]),
                )
            )
    found.sort(key=_worst_first)
    return tuple(
        one
        for at, one in enumerate(one for one in found if one.rate.total)
        if at < _MOST_CAUSES or one.kind == "variation" or one.excluded
    )


def _worst_first(cause: CauseSummary) -> tuple[bool, float, float, str]:
    rate = cause.rate
    return rate.total < _FEWEST_TRIED, -(rate.low or 0), -(rate.value or 0), cause.name


def _illustration(flips: Sequence[tuple[Example, Flip]]) -> dict[str, Any]:
    if not flips:
        return {}
    answers: defaultdict[str | None, float] = defaultdict(float)
    for row, flip in flips:
        answers[_outcome(row, flip)] += flip.chance or 1e-6
    into = Counter(answers).most_common(1)[0][0]
    row, flip = max(
        (one for one in flips if _outcome(*one) == into),
        key=lambda one: (
            one[1].counts,
            -len({edit.kind for edit in one[1].edits}),
            one[1].chance or 0,
            -len(one[0].text),
        ),
    )
    return {"pushes_into": into, "example_row": row.index, "example_flip": row.id_of(flip)}


def _outcome(row: Example, flip: Flip) -> str | None:
    """No two answers of a tagger or a search model are alike, so what went wrong stands in."""
    if not row.baseline:
        return flip.adversarial_prediction
    return next((kind for kind in flip.kinds if not kind.startswith("edited")), "other documents")


def _remedy(name: str, sort: str, flips: Sequence[tuple[Example, Flip]]) -> str:
    undone = sum(bool(flip.undone_by_cleaning) for _, flip in flips)
    if sort == CHARACTER_SORT and 2 * undone > len(flips):
        return "Put `lexaudit.clean_text` before the model."
    if any(row.at_risk for row, _ in flips):
        # A tagger needs the capitals that a classifier may drop, and `harden` cannot train it.
        return _TRAIN_IT_YOURSELF
    return VARIATIONS[name].remedy if sort == "variation" and name in VARIATIONS else _TRAIN
