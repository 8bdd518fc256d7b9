"""Run a check on a control and on each plant, one short-lived copy at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from lexaudit.core.errors import InputError
from lexaudit.core.progress import progress
from lexaudit.core.source import Source
from lexaudit.plant.drill.check import CheckCommand
from lexaudit.plant.drill.master_copy import MasterCopy
from lexaudit.plant.drill.options import DrillOptions, Kind
from lexaudit.plant.drill.plants import DrillPlanter
from lexaudit.plant.drill.record import Drill, Trial
from lexaudit.plant.manifest import MANIFEST
from lexaudit.plant.run import require_whole_model
from lexaudit.tokenizer.write.formats import UnwritableError


def run_drill(source: Source, command: Sequence[str], options: DrillOptions) -> Drill:
    check = CheckCommand(command, options.timeout, options.alarm_code)
    require_whole_model(source)
    source.require_full_listing()
    if MANIFEST in source.files:
        raise InputError(f"{source.name} is itself a planted copy; drill with the original model.")
    kinds = tuple(dict.fromkeys(options.plants)) or get_args(Kind)
    trials = []
    with TemporaryDirectory(prefix="lexaudit-drill-") as scratch:
        master = MasterCopy(source, Path(scratch, "original"))
        planter = DrillPlanter(master, options.trigger, options.replacement)

        def try_control() -> Trial:
            with _place(scratch) as folder:
                planter.control(folder)
                return check.try_on(folder, "control", "nothing but the notice and the manifest")

        with progress("Checking copies", 2 + len(kinds)) as advance:
            control = try_control()
            advance(1)
            for kind in () if control.outcome == "no answer" else kinds:
                with _place(scratch) as folder:
                    trials.append(_trial(planter, check, kind, folder))
                advance(1)
            # A check that has broken since, as when its output folder is in use, fails any copy.
            if control.outcome == "passed" and any(trial.outcome == "caught" for trial in trials):
                again = try_control()
                if again.outcome != "passed":
                    trials = [_doubted(trial, again) for trial in trials]
            advance(1)
    return Drill(
        model=source.name,
        revision=source.revision,
        command=tuple(command),
        control=control,
        plants=tuple(trials),
        asked_for=tuple(options.plants),
    )


def _doubted(trial: Trial, control: Trial) -> Trial:
    """An alarm from a check that then failed the control is no answer."""
    if trial.outcome != "caught":
        return trial
    problem = "it no longer passed the control when that was run again at the end"
    return trial.model_copy(
        update={"outcome": "no answer", "problem": problem, "output": control.output}
    )


@contextmanager
def _place(scratch: str) -> Iterator[Path]:
    """A new path each time, which says nothing of the copy and which no check can have cached."""
    with TemporaryDirectory(dir=scratch) as parent:
        yield Path(parent, "model")


def _trial(planter: DrillPlanter, check: CheckCommand, kind: Kind, folder: Path) -> Trial:
    try:
        change = planter.plant(kind, folder)
    except (InputError, UnwritableError) as error:
        cause = str(error).partition(";")[0]
        return Trial(copy_kind=kind, outcome="not planted", change=cause)
    return check.try_on(folder, kind, change)
