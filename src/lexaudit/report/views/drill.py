"""What `drill` tells the user."""

import shlex

from lexaudit.plant.drill.record import Drill, Trial
from lexaudit.report.views.outline import ListItem, Outline, Quote, Section, verdict_of, with_commit

_LINES_SHOWN = 12


def drill_outline(drill: Drill) -> Outline:
    run = [trial for trial in (drill.control, *drill.plants) if trial.outcome != "not planted"]
    model, check = with_commit(drill.model, drill.revision), Quote(shlex.join(drill.command))
    sections = [
        Section(facts=[("Model", model), ("Check", check)]),
        Section(columns=("Copy", "Outcome", "Exit", "Seconds", "Change"), rows=[*map(_row, run)]),
        Section(
            "Not planted", [(one.copy_kind, one.change) for one in drill.having("not planted")]
        ),
    ]
    for trial in drill.having("false alarm", "no answer")[:1]:
        printed = [ListItem(Quote(line)) for line in trial.output.splitlines()[-_LINES_SHOWN:]]
        title = f"On the {trial.copy_kind} copy, the check's output ended:"
        sections.append(Section(title, items=printed))
    tally = f"caught {len(drill.having('caught'))} of {len(run) - 1} plants"
    verdict = verdict_of(drill.checks, f"The check {tally}, and passed the control.")
    return Outline("drill", verdict, sections)


def _row(trial: Trial) -> tuple[str, ...]:
    shown = trial.outcome if trial.outcome in ("passed", "caught") else trial.outcome.upper()
    code = "" if trial.check_exit_code is None else str(trial.check_exit_code)
    return trial.copy_kind, shown, code, f"{trial.seconds:.1f}", trial.change
