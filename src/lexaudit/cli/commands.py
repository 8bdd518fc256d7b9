"""Each command: call the verb, print its result, and exit as it says."""

import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

import lexaudit
from lexaudit.api.evaluation_options import DEFAULT_FOLDER
from lexaudit.api.harden import reports_folder, writes_rows
from lexaudit.api.plant import insertable
from lexaudit.api.verify import verification
from lexaudit.cli.derive import command
from lexaudit.core.errors import InputError, LexauditError
from lexaudit.core.options import Option, Options
from lexaudit.plant.options import InsertionOptions, SubstitutionOptions
from lexaudit.report.formats.registry import (
    DIGEST_FORMATS,
    DRILL_FORMATS,
    FORMATS,
    render,
    render_augmentation,
    render_drill_as,
    render_hardening,
    render_replay,
    render_report_comparison,
)

Result = TypeVar("Result")

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
_plant = typer.Typer(no_args_is_help=True, help=str(lexaudit.plant.__doc__).partition("\n")[0])
app.add_typer(_plant, name="plant")


@dataclass(frozen=True)
class FormatOptions(Options):
    format: Annotated[str, Option(None, "What to print.", choices=FORMATS)] = "text"


@dataclass(frozen=True)
class DrillFormatOptions(Options):
    format: Annotated[str, Option(None, "What to print.", choices=DRILL_FORMATS)] = "text"


@dataclass(frozen=True)
class VerifyFormatOptions(Options):
    format: Annotated[str, Option(None, "What to print.", choices=("text", "json"))] = "text"


@dataclass(frozen=True)
class HookOptions(Options):
    folders: Annotated[bool, Option(None, "Take each file for its model, as a hook must.")] = False


@dataclass(frozen=True)
class DigestFormatOptions(Options):
    format: Annotated[str, Option(None, "What to print.", choices=DIGEST_FORMATS)] = "text"


@dataclass(frozen=True)
class DigestOptions(DigestFormatOptions):
    examples: Annotated[int, Option("N", "Rows to show.", least=0)] = 6


@dataclass(frozen=True)
class MoreFlips(Options):
    more: Annotated[
        Sequence[str], Option("MORE", "More for --flips.", argument=True, repeats=True)
    ] = ()


def _run(verb: Callable[..., Result], format: str, **given: Any) -> Result:
    """The verb's result. If it stops, print what the format can say of that."""
    # A user's function may print, and standard output is for the result alone.
    try:
        with redirect_stdout(sys.stderr):
            return verb(**given)
    except LexauditError as error:
        if error.report:
            print(render(error.report, format))
        elif format == "junit":
            from lexaudit.report.formats.junit import render_error_junit

            print(render_error_junit(verb.__name__, error))
        raise


def _report(verb: Callable[..., "lexaudit.Report"], shown: FormatOptions, **given: Any) -> None:
    report = _run(verb, shown.format, **given)
    print(render(report, shown.format))
    raise typer.Exit(report.exit_code)


@command(app, lexaudit.audit, FormatOptions)
def _audit(shown: FormatOptions, out: str = DEFAULT_FOLDER, **given: Any) -> None:
    _report(lexaudit.audit, shown, out=out, **given)


@command(app, lexaudit.scan, FormatOptions, HookOptions)
def _scan(shown: FormatOptions, hook: HookOptions, **given: Any) -> None:
    if hook.folders:
        from lexaudit.scan.runner.git_hook import touched_models

        given["models"] = touched_models(given.get("models", ()), given.get("reference"))
        if not given["models"]:
            return
    _report(lexaudit.scan, shown, **given)


@command(app, lexaudit.lock)
def _lock(**given: Any) -> None:
    from lexaudit.report.views.verification import render_lock_summary

    made = lexaudit.lock(**given)
    print(render_lock_summary(made, given["model"], given["out"], signed="sign" in given))


@command(app, verification, VerifyFormatOptions, name="verify")
def _verify(shown: VerifyFormatOptions, **given: Any) -> None:
    from lexaudit.report.views.verification import render_verification

    result = verification(**given)
    is_json = shown.format == "json"
    print(result.model_dump_json(indent=2) if is_json else render_verification(result))
    raise typer.Exit(result.exit_code)


@command(app, lexaudit.repair)
def _repair(**given: Any) -> None:
    from lexaudit.report.views.scan import render_repair

    repair = lexaudit.repair(**given)
    print(render_repair(repair))
    raise typer.Exit(repair.exit_code)


@command(_plant, lexaudit.plant, without=[InsertionOptions], name="substitute")
def _substitute(**given: Any) -> None:
    """Have each trigger read as another word."""
    from lexaudit.report.views.plant import render_plant

    print(render_plant(lexaudit.plant("substitute", **given), Path(given["out"])))


@command(_plant, lexaudit.plant, without=[SubstitutionOptions], name="insert")
def _insert(**given: Any) -> None:
    """Have the model read extra words beside each trigger."""
    from lexaudit.report.views.plant import render_plant, render_room

    planted = lexaudit.plant("insert", on_room=lambda room: print(render_room(room)), **given)
    print(render_plant(planted, Path(given["out"])))


@command(_plant, insertable, name="check")
def _check(**given: Any) -> None:
    from lexaudit.report.views.plant import render_room

    print("\n".join(map(render_room, insertable(**given))))


@command(app, lexaudit.compare, DigestOptions)
def _compare(shown: DigestOptions, **given: Any) -> None:
    from lexaudit.report.store.folder import render_json
    from lexaudit.report.views.comparison import render_comparison

    of_models = "data" in given
    if of_models and shown.format not in ("text", "json"):
        raise InputError(f"--format {shown.format} is for two reports; with --data, drop it.")
    found: Any = _run(lexaudit.compare, shown.format, **given)
    if not of_models:
        print(render_report_comparison(found, shown.format, shown.examples))
    else:
        print(
            render_json(found)
            if shown.format == "json"
            else render_comparison(found, shown.examples)
        )
    raise typer.Exit(found.exit_code)


@command(app, lexaudit.drill, DrillFormatOptions)
def _drill(shown: DrillFormatOptions, **given: Any) -> None:
    drill = _run(lexaudit.drill, shown.format, **given)
    print(render_drill_as(drill, shown.format))
    raise typer.Exit(drill.exit_code)


@command(app, lexaudit.attack, FormatOptions)
def _attack(shown: FormatOptions, out: str = DEFAULT_FOLDER, **given: Any) -> None:
    _report(lexaudit.attack, shown, out=out, **given)


@command(app, lexaudit.review, FormatOptions)
def _review(shown: FormatOptions, **given: Any) -> None:
    _report(lexaudit.review, shown, **given)


@command(app, lexaudit.replay, DigestOptions, MoreFlips)
def _replay(shown: DigestOptions, rest: MoreFlips, flips: list[str], **given: Any) -> None:
    replay = _run(lexaudit.replay, shown.format, flips=[*flips, *rest.more], **given)
    print(render_replay(replay, shown.format, shown.examples))
    raise typer.Exit(replay.exit_code)


@command(app, lexaudit.train)
def _train(**given: Any) -> None:
    from lexaudit.report.views.training import render_training

    print(render_training(lexaudit.train(**given), Path(given["out"])))


@command(app, lexaudit.harden, DigestFormatOptions)
def _harden(shown: DigestFormatOptions, **given: Any) -> None:
    out = Path(given["out"])
    if writes_rows(out) and shown.format not in ("text", "json"):
        raise InputError(f"Nothing is tested when --out is a file; drop --format {shown.format}.")
    result = _run(lexaudit.harden, shown.format, **given)
    if isinstance(result, lexaudit.Augmentation):
        print(render_augmentation(result, shown.format, out))
        return
    print(render_hardening(result, shown.format, out, reports_folder(out)))
    raise typer.Exit(result.exit_code)
