"""What `drill` tells the user."""

import shlex

from lexaudit.core.printable import printable
from lexaudit.plant.drill.record import Drill, Trial
from lexaudit.plant.manifest import MANIFEST
from lexaudit.report.formats.columns import aligned

_LINES_SHOWN = 12


def render_drill(drill: Drill) -> str:
    run = [trial for trial in (drill.control, *drill.plants) if trial.outcome != "not planted"]
    lines = aligned([("Model", drill.model), ("Check", shlex.join(drill.check))])
    lines += ["", *aligned([("Copy", "Outcome", "Exit", "Seconds", "Change"), *map(_row, run)])]
    if left_out := drill.having("not planted"):
        reasons = [(f"  {trial.copy_kind}", trial.change) for trial in left_out]
        lines += ["", "Not planted", *aligned(reasons)]
    for trial in drill.having("false alarm", "no answer")[:1]:
        if printed := trial.output.splitlines()[-_LINES_SHOWN:]:
            lines += ["", f"On the {trial.copy_kind} copy, the check's output ended:"]
            lines += [f"  | {line}" for line in printed]
    return "\n".join(map(printable, [*lines, "", _verdict(drill)]))


def _row(trial: Trial) -> tuple[str, ...]:
    shown = trial.outcome if trial.outcome in ("passed", "caught") else trial.outcome.upper()
    code = "" if trial.check_exit_code is None else str(trial.check_exit_code)
    return trial.copy_kind, shown, code, f"{trial.seconds:.1f}", trial.change


def _verdict(drill: Drill) -> str:
    def kinds(trials: list[Trial]) -> str:
        return ", ".join(trial.copy_kind for trial in trials)

    planted = sum(trial.outcome != "not planted" for trial in drill.plants)
    tally = f"caught {len(drill.having('caught'))} of {planted} plants"
    if drill.having("false alarm"):
        return (
            "FAILED: a false alarm on the control, so the check's other alarms prove nothing. Have "
            f"it pass the model itself, and leave README.md and {MANIFEST} out of what it compares."
        )
    if missed := drill.having("missed"):
        return f"FAILED: the check {tally}, and missed {kinds(missed)}."
    if silent := drill.having("no answer"):
        return (
            f"INCOMPLETE: the check gave no answer on {kinds(silent)}, as {silent[0].problem}; "
            "mend it, or raise --timeout."
        )
    if drill.exit_code:
        lacking = kinds(drill.having("not planted"))
        return f"INCOMPLETE: this model does not allow {lacking}; choose another --plant."
    return f"PASSED: the check {tally}, and passed the control."
