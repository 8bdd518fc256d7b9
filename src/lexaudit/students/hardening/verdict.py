"""Whether a hardened model is better, by its stored figures."""

from collections.abc import Iterator

from lexaudit.core.checks import Gate
from lexaudit.core.wording import count, percent
from lexaudit.gate.one_limit import rows_needed
from lexaudit.gate.paired import FEWEST_CLEAR
from lexaudit.students.hardening.record import Hardening, ReservedTest

_FEWEST_RESERVED_FLIPS, _FLIPS_TO_SHOW_A_GAIN = 10, 30
_MORE_ROWS = "give more rows in --data or --test-data"


def judge(result: Hardening, allowed_loss: float, unsound: list[str]) -> Gate:
    """`unsound` says why an attack is no evidence."""
    failures, gaps = list(_on_reserved(result.reserved)), list(unsound)
    robust, before, after = result.robust, result.before.flip_rate, result.after.flip_rate
    counts = (
        f"{count(robust.gained, 'test row')} became correct and safe from this attack, and "
        f"{robust.lost:,} stopped being so"
    )
    if robust.worse:
        failures.append(f"The new model is weaker: {counts}.")
    elif before.count < FEWEST_CLEAR:
        gaps.append(
            f"The attack flipped {count(before.count, 'test row')} of the original, too few to "
            f"show a gain; raise --test-rows, or {_MORE_ROWS}."
        )
    elif not robust.better and 2 * after.count <= before.count < _FLIPS_TO_SHOW_A_GAIN:
        gaps.append(
            f"Flips fell from {before.count} to {after.count}, but so few do not rule out chance "
            f"({counts}); raise --test-rows, or {_MORE_ROWS}."
        )
    elif not robust.better:
        failures.append(f"The new model is not clearly better: {counts}, as chance could explain.")
    elif after.total and after.count * before.total >= before.count * after.total:
        failures.append("The new model is more accurate, but no harder to flip.")

    rows, lost = result.before.accuracy.total, result.correct.lost - result.correct.gained
    if is_within(lost / rows, allowed_loss):
        if rows < (needed := rows_needed(max(allowed_loss, 0.01)) or 0):
            gaps.append(
                f"To show a loss of accuracy within {percent(allowed_loss)} takes {needed} test "
                f"rows, and there are {rows}; {_MORE_ROWS}."
            )
    elif result.labelled:
        failures.append(
            f"Accuracy fell by {100 * lost / rows:.1f} points, more than the "
            f"{100 * allowed_loss:g} of --max-accuracy-loss: of {rows:,} test rows, "
            f"{result.correct.lost:,} became wrong and {result.correct.gained:,} right."
            + ("" if result.correct.worse else f" That may be chance; {_MORE_ROWS}.")
        )
    else:
        gaps.append(
            f"The decision changed on {percent(lost / rows)} of the test rows, and with no labels "
            "each may be a loss; give labelled --test-data, or raise --max-accuracy-loss."
        )
    return Gate.of("the new model is better", failures, gaps)


def is_within(loss: float, allowed: float) -> bool:
    return round(loss, 9) <= allowed


def _on_reserved(test: ReservedTest | None) -> Iterator[str]:
    if test is None or test.before.value is None or test.after.value is None:
        return
    no_fall = test.before.count >= _FEWEST_RESERVED_FLIPS and test.after.value >= test.before.value
    if no_fall or test.robust.worse:
        yield (
            f"Edits that training never saw flip {percent(test.after.value)} of rows, against "
            f"{percent(test.before.value)} before: the model has learnt only the others."
        )
