"""Each gating command's result as a list of checks.

Exit code 1 gives at least one failure, 3 an error and no failure, and 0 neither.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from lexaudit.core.findings import Finding, ScannedModel
from lexaudit.core.report import Report
from lexaudit.core.wording import count
from lexaudit.report.views.scan_outcomes import findings_by_model, place_of

if TYPE_CHECKING:
    from lexaudit.core.checks import Gate
    from lexaudit.plant.drill.record import Drill
    from lexaudit.regression.replay.record import Replay
    from lexaudit.regression.reports.record import ReportComparison
    from lexaudit.students.hardening.record import Hardening

Status = Literal["passed", "failure", "error", "skipped"]


@dataclass(frozen=True)
class GateCheck:
    name: str
    """The same from run to run, and unique in one."""
    status: Status
    lines: tuple[str, ...] = ()
    """The reason, and then its details."""


def report_checks(report: Report) -> Iterator[GateCheck]:
    found = findings_by_model(report)
    models = {one.model: one for one in report.scanned}
    for name in dict.fromkeys([*models, *found]):
        yield from _scan_checks(report, models.get(name, ScannedModel(model=name)), found[name])
    if report.attack is None and not report.gate.gaps:
        return
    limits_flips = report.max_flip_rate is not None or report.max_class_flip_rates
    if limits_flips or report.min_accuracy is not None or report.gate.gaps:
        yield from _gate_checks("attack: within the limits", report.gate)
    if not limits_flips:
        yield GateCheck("attack: flip rate", "skipped", ("No --max-flip-rate was set.",))


def _scan_checks(report: Report, model: ScannedModel, found: list[Finding]) -> Iterator[GateCheck]:
    name = f"scan: {model.model}"
    failing = [one for one in found if one.fails_at(report.fail_on)]
    if failing:
        reason = f"{count(len(failing), 'finding')} at or above {report.fail_on}."
        details = (
            f"{one.severity} {one.rule}, {place_of(one)}: {one.message} {one.remedy}"
            for one in failing
        )
        yield GateCheck(name, "failure", (reason, *details))
    elif not model.complete:
        yield GateCheck(name, "error", ("It could not be checked in full.",))
    elif any(layer.status == "checked" for layer in model.coverage):
        yield GateCheck(name, "passed")
    else:
        yield GateCheck(name, "skipped", ("No check applied to it.",))
    for layer in model.coverage:
        if layer.is_gap:
            status: Status = "error" if layer.status == "failed" else "skipped"
            yield GateCheck(f"{name}: {layer.layer}", status, (layer.detail,))


def _gate_checks(name: str, gate: "Gate", details: tuple[str, ...] = ()) -> Iterator[GateCheck]:
    if gate.failures:
        yield GateCheck(name, "failure", gate.failures + details)
        if gate.gaps:
            yield GateCheck(f"{name}: evidence", "error", gate.gaps)
    else:
        yield GateCheck(name, "error" if gate.gaps else "passed", gate.gaps)


def replay_checks(replay: "Replay") -> Iterator[GateCheck]:
    from lexaudit.report.views.regression import replayed_lines

    yield from _gate_checks("the flips stay fixed", replay.gate)
    for one in replay.flips:
        status: Status = "failure" if replay.gate.failures else "skipped"
        if one.outcome == "fixed":
            status = "passed" if replay.reacted else "skipped"
        elif one.outcome == "unanswered":
            status = "error"
        name = " ".join(["flip", *filter(None, one.flip.key)]) + f": {one.flip.text[:50]}"
        if status == "passed":
            yield GateCheck(name, status)
            continue
        reason, edit = replayed_lines(one)
        if status == "skipped":
            constant = one.outcome == "fixed"
            reason += ", but the model answers every text alike" if constant else " (tolerated)"
        yield GateCheck(name, status, (reason, edit))


def comparison_checks(comparison: "ReportComparison") -> Iterator[GateCheck]:
    from lexaudit.report.views.regression import newly_flipping_lines

    details = tuple(": ".join(lines) for lines in newly_flipping_lines(comparison, 20))
    yield from _gate_checks("no regression", comparison.gate, details)
    if not comparison.paired.labelled:
        yield GateCheck("accuracy", "skipped", ("The rows have no labels.",))


def hardening_checks(result: "Hardening") -> Iterator[GateCheck]:
    yield from _gate_checks("the new model is better", result.gate)


def drill_checks(drill: "Drill") -> Iterator[GateCheck]:
    statuses: dict[str, Status] = {
        "passed": "passed",
        "false alarm": "failure",
        "missed": "failure",
        "no answer": "error",
        # An alarm proves nothing from a check that raises one on the control too.
        "caught": "skipped" if drill.having("false alarm") else "passed",
        "not planted": "error" if drill.asked_for or not drill.having("caught") else "skipped",
    }
    for trial in (drill.control, *drill.plants):
        reason = f"{trial.outcome.capitalize()}: {trial.problem or trial.change}"
        lines = reason, *trial.output.splitlines()
        yield GateCheck(trial.copy_kind, statuses[trial.outcome], lines)
