"""The paired test of two reports, and its gate."""

from collections.abc import Iterator

from lexaudit.core.attack_records import Judgement
from lexaudit.core.wording import count
from lexaudit.gate.limits import unsound
from lexaudit.gate.paired import FEWEST_CLEAR, Paired, pair_up, states
from lexaudit.regression.reports.likeness import NamedReport, require_alike
from lexaudit.regression.reports.record import ComparedRun, ReportComparison

_ONE_SIDED_FOR_EACH_COMPARED = 3


def compare_reports(old: NamedReport, new: NamedReport, ignore_review: bool) -> ReportComparison:
    if ignore_review:
        old, new = old.unreviewed(), new.unreviewed()
    require_alike(old, new)
    before, after = old.rows, new.rows
    paired, moves = pair_up(before, after), states(before, after)
    newly = [row for row, move in zip(after, moves, strict=True) if move == ("holds", "flips")]
    one_sided = sum(move.count(None) == 1 for move in moves) + paired.answer_changed
    gaps = [
        f"In {one.name}: {gap}" for one in (old, new) for gap in unsound(one.report, one.attack)
    ]
    failures = tuple(_failures(paired))
    return ReportComparison(
        old=_figures(old),
        new=_figures(new),
        rows=len(after),
        paired=paired,
        gate=Judgement(failures=failures, gaps=tuple(gaps or _thin(paired, one_sided))),
        newly_flipping=tuple(sorted(newly, key=lambda row: row.index)),
    )


def _failures(paired: Paired) -> Iterator[str]:
    if paired.holding.worse:
        yield (
            f"The new model is easier to flip: {paired.newly_flipping:,} rows newly flip, "
            f"against {paired.fixed:,} fixed."
        )
    if paired.correct.worse:
        yield (
            f"The new model is less accurate: {paired.correct.lost:,} rows became wrong, "
            f"against {paired.correct.gained:,} that became right."
        )


def _thin(paired: Paired, one_sided: int) -> Iterator[str]:
    at_risk = paired.still_holding + paired.newly_flipping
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
