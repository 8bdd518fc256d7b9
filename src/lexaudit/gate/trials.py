"""Which rows speak to each flip rate, and what each of them shows."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from lexaudit.core.attack_records import Attempt, Example, Flip, SkipCause
from lexaudit.core.edits import main_causes_of
from lexaudit.core.rates import Rate
from lexaudit.gate.estimate import Estimator

_UNREAD: tuple[SkipCause, ...] = ("unanswered", "noise")


@dataclass(frozen=True, slots=True)
class RowEvidence:
    """One row, as evidence for one rate."""

    flips: Sequence[Flip] = ()
    tried: bool = False
    unread: bool = False
    """A reply was no answer or did not repeat, so there may be a flip that we did not see."""
    informative: bool = False
    """False if every edit flipped it and none counts. Nonsense ought to flip a model."""
    skipped_as: SkipCause | None = None

    @classmethod
    def of(
        cls, attempts: Collection[Attempt], wanted: Callable[[Flip], bool] | None = None
    ) -> "RowEvidence":
        """From some of a row's attempts, with only the `wanted` flips."""
        flips = [*filter(wanted, (flip for one in attempts for flip in one.flips))]
        tried = any(one.tried for one in attempts)
        causes = [one.cause for one in sorted(attempts, key=lambda one: one.cause == "untried")]
        return cls(
            flips,
            tried,
            unread=any(one.unread or one.cause in _UNREAD for one in attempts),
            informative=any(one.outcome == "held" or one.some_edits_held for one in attempts)
            or any(flip.counts or flip.review for flip in flips),
            skipped_as=None if tried or not causes else causes[0],
        )


def attempts_of(row: Example, methods: Collection[str] = ()) -> list[Attempt]:
    """By these methods, or by all. A row that was never attacked stands for its own attempt."""
    chosen = [one for name, one in row.attempts.items() if not methods or name in methods]
    return chosen if row.method else [row]


def flip_rate(trials: Iterable[RowEvidence], estimator: Estimator) -> Rate:
    return estimator.rate([one.flips for one in trials if one.tried])


def raw_flip_rate(trials: Iterable[RowEvidence]) -> Rate:
    flipped = [bool(one.flips) for one in trials if one.tried]
    return Rate.of(sum(flipped), len(flipped))


def of_all(rows: Iterable[Example], methods: Collection[str] = ()) -> list[RowEvidence]:
    return [RowEvidence.of(attempts_of(row, methods)) for row in rows]


def of_class(
    rows: Iterable[Example], label: str, methods: Collection[str] = ()
) -> list[RowEvidence]:
    """A row with no answer and no label may be of any class."""
    return of_all((row for row in rows if (row.prediction or row.label or label) == label), methods)


def is_of_kind(kinds: Iterable[str], kind: str) -> bool:
    """`missed` covers `missed:PER`."""
    return any(kind in (one, one.partition(":")[0]) for one in kinds)


def of_kind(rows: Iterable[Example], kind: str, methods: Collection[str] = ()) -> list[RowEvidence]:
    return [
        RowEvidence.of(attempts_of(row, methods), lambda flip: is_of_kind(flip.kinds, kind))
        for row in rows
        if is_of_kind(row.at_risk, kind) or (row.prediction is None and row.cause in _UNREAD)
    ]


def of_cause(rows: Iterable[Example], name: str) -> list[RowEvidence]:
    """The rows on which it was tried, the user's own variations included."""
    return [trial for row in rows if (trial := cause_trial(row, name))]


def cause_trial(row: Example, name: str) -> RowEvidence | None:
    every = [*attempts_of(row), *filter(None, [row.own_variations])]
    if attempts := [one for one in every if name in one.causes_tried]:
        return RowEvidence.of(attempts, lambda flip: name in main_causes_of(row.text, flip.edits))
    return None
