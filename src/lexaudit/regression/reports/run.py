"""The paired test of two reports, and its gate."""

from collections import Counter
from collections.abc import Callable, Iterator

from lexaudit.core.checks import Check, Gate
from lexaudit.core.wording import count
from lexaudit.gate.paired import (
    FEWEST_CLEAR,
    Change,
    Paired,
    Pairing,
    clearly_worse,
    possibly_worse,
)
from lexaudit.gate.soundness import unsound
from lexaudit.regression.reports.likeness import NamedReport, require_alike
from lexaudit.regression.reports.record import ComparedRun, ReportComparison

_ONE_SIDED_FOR_EACH_COMPARED = 3


def compare_reports(old: NamedReport, new: NamedReport, ignore_review: bool) -> ReportComparison:
    if ignore_review:
        old, new = old.unreviewed(), new.unreviewed()
    require_alike(old, new)
    pairing = Pairing.of(old.report, new.report, new.row_order)
    paired = pairing.summary()
    newly = [
        one.new
        for one in pairing.rows
        if None not in one.holds and one.new.counts and not one.old.counts
    ]
    gaps = [
        f"In {one.name}: {gap}" for one in (old, new) for gap in unsound(one.report, one.attack)
    ]
    harder = "harder to flip" if paired.holding.better else "not clearly easier to flip"
    flips = Gate.of(
        "flips",
        _easier_to_flip(pairing),
        gaps or _too_little_evidence(pairing, paired),
        f"The new model is {harder}.",
    )
    return ReportComparison(
        old=_figures(old),
        new=_figures(new),
        rows=len(pairing.rows),
        paired=paired,
        gate=Gate(checks=(*flips.checks, *_accuracy_checks(pairing, paired))),
        newly_flipping=tuple(sorted(newly, key=lambda row: row.index)),
    )


def _worse(
    overall: Change,
    by_class: dict[str, Change],
    among: Callable[[dict[str, Change]], dict[str, Change]] = clearly_worse,
) -> dict[str, Change]:
    """By the words that say where. A gain in one class must not hide a loss in another."""
    in_classes = {f" in the class '{name}'": one for name, one in by_class.items()}
    return among({"": overall}) or among(in_classes)


def _flips_worse(pairing: Pairing, unread_flips: bool = False) -> dict[str, Change]:
    classes = pairing.by_class().items()
    return _worse(
        pairing.holding(pairing.rows, unread_flips),
        {name: pairing.holding(rows, unread_flips) for name, rows in classes},
    )


def _easier_to_flip(pairing: Pairing) -> Iterator[str]:
    for where, change in _flips_worse(pairing).items():
        about = "about " * (change.estimated_p is not None)
        yield (
            f"The new model is easier to flip{where}: {about}{change.lost:,} rows newly flip, "
            f"against {change.gained:,} fixed."
        )


def _too_little_evidence(pairing: Pairing, paired: Paired) -> Iterator[str]:
    at_risk = paired.still_holding + paired.newly_flipping
    one_sided = paired.answer_changed + sum(
        one.holds.count(None) == 1 and False not in one.right for one in pairing.rows
    )
    if at_risk < FEWEST_CLEAR and not paired.holding.better:
        yield (
            f"To show a regression takes {FEWEST_CLEAR} rows that the old model held and the new "
            f"run tested, and these reports have {at_risk}; attack both models on more rows."
        )
    elif one_sided > _ONE_SIDED_FOR_EACH_COMPARED * paired.compared:
        yield (
            f"Only {count(paired.compared, 'row')} could be compared, while {one_sided:,} were "
            "tested in one run alone or are decided differently; see examples.jsonl for why."
        )
    elif not _flips_worse(pairing):
        yield from _possible_regressions(pairing)


def _possible_regressions(pairing: Pairing) -> Iterator[str]:
    overall = pairing.holding(pairing.rows)
    by_class = {name: pairing.holding(rows) for name, rows in pairing.by_class().items()}
    for where, change in _worse(overall, by_class, possibly_worse).items():
        yield (
            f"The new model may be easier to flip{where}: about {change.lost:,} rows newly flip, "
            f"against {change.gained:,} fixed. Review both reports, or give more rows."
        )
        return
    for where in _flips_worse(pairing, unread_flips=True):
        yield (
            f"So many of the new model's replies{where} gave no answer that they could hide a "
            "regression; check the prompt and --labels."
        )


def _accuracy_checks(pairing: Pairing, paired: Paired) -> tuple[Check, ...]:
    by_class = {name: pairing.correct(rows) for name, rows in pairing.by_class().items()}
    failures = [
        f"The new model is less accurate{where}: {change.lost:,} rows became wrong, against "
        f"{change.gained:,} that became right."
        for where, change in _worse(paired.correct, by_class).items()
    ]
    gaps = list(_unexplained_changes(pairing))
    if not (paired.labelled or gaps):
        return (Check(name="accuracy", status="skipped", sentence="The rows have no labels."),)
    right = "more accurate" if paired.correct.better else "not clearly less accurate"
    return Gate.of("accuracy", failures, gaps, f"The new model is {right}.").checks


def _unexplained_changes(pairing: Pairing) -> Iterator[str]:
    """With no labels, a class that loses its rows may be a gain or a broken filter."""
    changed = [one for one in pairing.rows if one.answer_changed]
    had = Counter(str(one.old.prediction) for one in pairing.rows)
    left = Counter(str(one.old.prediction) for one in changed)
    came = Counter(str(one.new.prediction) for one in changed)
    shrunk = clearly_worse({name: Change(gained=came[name], lost=left[name]) for name in left})
    for name, rows in left.items():
        if name in shrunk or (rows >= FEWEST_CLEAR and 2 * rows > had[name]):
            yield (
                f"The new model decides otherwise on {rows:,} of the {had[name]:,} rows that the "
                f"old one called '{name}', and no label says which is right; give labelled rows."
            )


def _figures(one: NamedReport) -> ComparedRun:
    attack = one.attack
    return ComparedRun(
        report=one.name,
        model=one.report.model,
        revision=one.report.revision,
        accuracy=attack.clean_accuracy,
        flip_rate=attack.flip_rate,
        thresholds=attack.flags.thresholds if attack.flags else {},
        marked_flips=one.marked_flips,
    )
