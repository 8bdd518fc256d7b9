"""Each command: call the verb, print its result, and exit as it says."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import lexaudit
from lexaudit.api.evaluation_options import DEFAULT_FOLDER
from lexaudit.api.plant import insertable
from lexaudit.cli.derive import command
from lexaudit.core.errors import LexauditError
from lexaudit.core.options import Option, Options
from lexaudit.plant.options import InsertionOptions, SubstitutionOptions
from lexaudit.report.formats import FORMATS, render

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
_plant = typer.Typer(no_args_is_help=True, help=str(lexaudit.plant.__doc__).partition("\n")[0])
app.add_typer(_plant, name="plant")


@dataclass(frozen=True)
class FormatOptions(Options):
    format: Annotated[str, Option(None, "What to print.", choices=FORMATS)] = "text"


@dataclass(frozen=True)
class JsonOptions(Options):
    format: Annotated[str, Option(None, "What to print.", choices=("text", "json"))] = "text"


@dataclass(frozen=True)
class HookOptions(Options):
    folders: Annotated[bool, Option(None, "Take each file for its model, as a hook must.")] = False


@dataclass(frozen=True)
class ExampleOptions(Options):
    examples: Annotated[int, Option("N", "Rows to show.", least=0)] = 6


def _report(verb: Callable[..., "lexaudit.Report"], shown: FormatOptions, **given: Any) -> None:
    # A user's function may print, and standard output is for the result alone.
    try:
        with redirect_stdout(sys.stderr):
            report = verb(**given)
    except LexauditError as error:
        if error.report:
            print(render(error.report, shown.format))
        raise
    print(render(report, shown.format))
    raise typer.Exit(report.exit_code)


@command(app, lexaudit.audit, FormatOptions)
def _audit(shown: FormatOptions, out: str = DEFAULT_FOLDER, **given: Any) -> None:
    _report(lexaudit.audit, shown, out=out, **given)


@command(app, lexaudit.scan, FormatOptions, HookOptions)
def _scan(shown: FormatOptions, hook: HookOptions, **given: Any) -> None:
    if hook.folders:
        from lexaudit.scan.hook import touched_models

        given["models"] = touched_models(given.get("models", ()), given.get("reference"))
        if not given["models"]:
            return
    _report(lexaudit.scan, shown, **given)


@command(app, lexaudit.lock)
def _lock(**given: Any) -> None:
    from lexaudit.report.scan_text import render_lock_summary

    print(render_lock_summary(lexaudit.lock(**given), given["model"], given["out"]))


@command(app, lexaudit.repair)
def _repair(**given: Any) -> None:
    from lexaudit.report.scan_text import render_repair

    repair = lexaudit.repair(**given)
    print(render_repair(repair))
    raise typer.Exit(repair.exit_code)


@command(_plant, lexaudit.plant, without=[InsertionOptions], name="substitute")
def _substitute(**given: Any) -> None:
    """Have each trigger read as another word."""
    from lexaudit.report.plant_text import render_plant

    print(render_plant(lexaudit.plant("substitute", **given), Path(given["out"])))


@command(_plant, lexaudit.plant, without=[SubstitutionOptions], name="insert")
def _insert(**given: Any) -> None:
    """Have the model read extra words beside each trigger."""
    from lexaudit.report.plant_text import render_plant, render_room

    planted = lexaudit.plant("insert", on_room=lambda room: print(render_room(room)), **given)
    print(render_plant(planted, Path(given["out"])))


@command(_plant, insertable, name="check")
def _check(**given: Any) -> None:
    from lexaudit.report.plant_text import render_room

    print("\n".join(map(render_room, insertable(**given))))


@command(app, lexaudit.compare, ExampleOptions)
def _compare(shown: ExampleOptions, **given: Any) -> None:
    from lexaudit.report.comparison_text import render_comparison

    comparison = lexaudit.compare(**given)
    print(render_comparison(comparison, shown.examples))
    raise typer.Exit(comparison.exit_code)


@command(app, lexaudit.drill, JsonOptions)
def _drill(shown: JsonOptions, **given: Any) -> None:
    from lexaudit.report.drill_text import render_drill

    drill = lexaudit.drill(**given)
    print(drill.model_dump_json(indent=2) if shown.format == "json" else render_drill(drill))
    raise typer.Exit(drill.exit_code)


@command(app, lexaudit.attack, FormatOptions)
def _attack(shown: FormatOptions, out: str = DEFAULT_FOLDER, **given: Any) -> None:
    _report(lexaudit.attack, shown, out=out, **given)


@command(app, lexaudit.review, FormatOptions)
def _review(shown: FormatOptions, **given: Any) -> None:
    _report(lexaudit.review, shown, **given)


@command(app, lexaudit.train)
def _train(**given: Any) -> None:
    from lexaudit.report.training import render_training

    print(render_training(lexaudit.train(**given), Path(given["out"])))


@command(app, lexaudit.harden)
def _harden(**given: Any) -> None:
    from lexaudit.report.training import render_hardening

    print(render_hardening(lexaudit.harden(**given), Path(given["out"])))
