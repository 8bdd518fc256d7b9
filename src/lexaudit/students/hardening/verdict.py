"""Whether a hardened model is better, as a list of checks on its stored figures."""

from collections.abc import Mapping, Sequence
from math import sqrt

from lexaudit.core.checks import Check, Gate, Status
from lexaudit.core.rates import Z_95
from lexaudit.core.wording import count, percent
from lexaudit.gate.paired import Change, clearly_worse
from lexaudit.students.hardening.record import BeforeAndAfter, Hardening

_FLIPS_TO_SHOW_A_GAIN = 30
_MORE_ROWS = "give more rows in --data or --test-data"
_MORE_ATTACKED = f"raise --test-rows, or {_MORE_ROWS}"
_GENTLER = "try more --epochs, or a lower --learning-rate"

Finding = tuple[Status, str]


def checks_of(result: Hardening, allowed_loss: float, unsound: Sequence[str], broad: bool) -> Gate:
    """`unsound` says why an attack is no evidence. Only `broad` training claims to carry over."""
    attack = BeforeAndAfter(
        before=result.before.flip_rate, after=result.after.flip_rate, robust=result.robust
    )
    causes = {name: one.robust for name, one in result.by_cause.items()}
    causes |= {f"{name} (unseen)": one.robust for name, one in result.unseen_by_kind.items()}
    found: dict[str, Finding] = {
        "unseen edits": _fall("Edits that training never saw flip", result.unseen, _MORE_ROWS)
        if broad
        else ("skipped", "Training was only on the flips of the named methods."),
        "fresh attack": _fall("A fresh attack flips", attack, _MORE_ATTACKED),
        "labels alone": _fall("With labels alone it flips", result.labels_alone, _MORE_ATTACKED)
        if result.labels_alone
        else ("skipped", "No search that steers by the scores had a row to edit."),
        "accuracy": _accuracy(result, allowed_loss),
        "causes": _none_worse("cause", clearly_worse(causes)),
        "classes": _none_worse("class", result.worse_classes),
    }
    if unsound:
        found["evidence"] = "incomplete", " ".join(unsound)
    return Gate(
        checks=tuple(
            Check(name=name, status=one[0], sentence=one[1]) for name, one in found.items()
        )
    )


def _fall(what: str, test: BeforeAndAfter | None, remedy: str) -> Finding:
    if test is None or test.before.value is None or test.after.value is None:
        return "incomplete", f"{what} nothing, as no row that a model has right offers an edit."
    said = (
        f"{what} {percent(test.after.value)} of rows, against {percent(test.before.value)} before"
    )
    fell = test.after.value < test.before.value
    if test.robust.worse:
        return "failed", f"{said}, so the new model is weaker."
    if fell and test.robust.better:
        return "passed", f"{said}."
    if test.before.count < _FLIPS_TO_SHOW_A_GAIN:
        flips = count(test.before.count, "flip")
        return "incomplete", f"{said}, but the original's {flips} cannot show a gain; {remedy}."
    return "failed", f"{said}, which is {'not clearly better' if fell else 'no gain'}."


def _accuracy(result: Hardening, allowed: float) -> Finding:
    rows, change = result.before.accuracy.total, result.correct
    low, high = loss_interval(change, rows)
    limit = f"the {100 * allowed:g} in 100 that --max-accuracy-loss allows"
    if not result.labelled:
        said = f"The decision changed on {percent(change.lost / rows)} of {rows:,} test rows"
        if high <= allowed:
            return "passed", f"{said}."
        return "incomplete", (
            f"{said}. With no labels each change may be a loss, and they may come to more "
            f"than {limit}; give more rows with labels in --test-data."
        )
    gain = 100 * (change.gained - change.lost) / rows
    said = (
        f"Accuracy changed by {gain:+.1f} points on {rows:,} test rows "
        f"(95% interval {-100 * high:+.1f} to {-100 * low:+.1f})"
    )
    if high <= allowed:
        return "passed", f"{said}."
    if low > allowed:
        return "failed", f"{said}, a loss clearly over {limit}; {_GENTLER}."
    return (
        "incomplete",
        f"{said}, which does not rule out a loss of more than {limit}; {_MORE_ROWS}.",
    )


def loss_interval(change: Change, rows: int) -> tuple[float, float]:
    """Bonett and Price's 95% interval for the difference of two shares of the same rows."""
    lost, gained = (change.lost + 1) / (rows + 2), (change.gained + 1) / (rows + 2)
    half = Z_95 * sqrt((lost + gained - (lost - gained) ** 2) / (rows + 2))
    return max(lost - gained - half, -1.0), min(lost - gained + half, 1.0)


def _none_worse(what: str, worse: Mapping[str, Change]) -> Finding:
    named = "; ".join(
        f"{name} ({count(one.lost, 'row')} worse, {one.gained:,} better)"
        for name, one in worse.items()
    )
    if named:
        return "failed", f"The new model is clearly worse for a {what}: {named}."
    return "passed", f"No {what} got clearly worse."
