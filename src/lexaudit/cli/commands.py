"""Each command: call the verb, print its result, and exit as it says."""

import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import lexaudit
from lexaudit.api.evaluation_options import DEFAULT_FOLDER
from lexaudit.api.harden import writes_rows
from lexaudit.api.plant import insertable
from lexaudit.api.verify import verification
from lexaudit.cli.derive import command
from lexaudit.core.errors import InputError, LexauditError
from lexaudit.core.options import Option, Options
from lexaudit.plant.options import InsertionOptions, SubstitutionOptions
from lexaudit.report.formats.registry import COMMON_FORMATS, FORMATS, render

if TYPE_CHECKING:
    from lexaudit.core.checks import Result

# What `--help` shows of each command that has more than a dozen options.
_DATA = "--data --text-column --label-column"
_ATTACK = f"{_DATA} --limit --out --max-flip-rate --threat --flag-at --verdicts --format"
_PLANT = "--trigger --out --data --max-disturbed"

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
_plant = typer.Typer(no_args_is_help=True, help=str(lexaudit.plant.__doc__).partition("\n")[0])
app.add_typer(_plant, name="plant")


@dataclass(frozen=True)
class FormatOptions(Options):
    format: Annotated[str, Option(None, "What to print.", choices=COMMON_FORMATS)] = "text"


@dataclass(frozen=True)
class ReportFormatOptions(FormatOptions):
    format: Annotated[str, Option(None, "What to print.", choices=FORMATS)] = "text"


@dataclass(frozen=True)
class ExampleOptions(FormatOptions):
    examples: Annotated[int, Option("N", "Rows to show.", least=0)] = 6


@dataclass(frozen=True)
class HookOptions(Options):
    folders: Annotated[bool, Option(None, "Take each file for its model, as a hook must.")] = False


@dataclass(frozen=True)
class MoreFlips(Options):
    more: Annotated[
        Sequence[str], Option("MORE", "More for --flips.", argument=True, repeats=True)
    ] = ()


def _run(verb: Callable[..., "Result"], shown: FormatOptions, /, **given: Any) -> None:
    """Print the verb's result. If it stops, print what the format can say of that."""
    # A user's function may print, and standard output is for the result alone.
    try:
        with redirect_stdout(sys.stderr):
            result = verb(**given)
    except LexauditError as error:
        if error.report is not None:
            print(render(error.report, shown.format))
        elif shown.format == "junit":
            from lexaudit.report.formats.junit import render_error_junit

            print(render_error_junit(verb.__name__, error))
        raise
    how = {"examples": shown.examples} if isinstance(shown, ExampleOptions) else {}
    print(render(result, shown.format, **how))
    raise typer.Exit(result.exit_code)


@command(app, lexaudit.audit, ReportFormatOptions, first=f"{_ATTACK} --reference --config")
def _audit(shown: FormatOptions, out: str = DEFAULT_FOLDER, **given: Any) -> None:
    _run(lexaudit.audit, shown, out=out, **given)


@command(
    app,
    lexaudit.scan,
    ReportFormatOptions,
    HookOptions,
    first="--reference --fail-on --baseline --ignore --skip --out --format --config",
)
def _scan(shown: FormatOptions, hook: HookOptions, **given: Any) -> None:
    if hook.folders:
        from lexaudit.scan.runner.git_hook import touched_models

        given["models"] = touched_models(given.get("models", ()), given.get("reference"))
        if not given["models"]:
            return
    _run(lexaudit.scan, shown, **given)


@command(app, lexaudit.lock)
def _lock(**given: Any) -> None:
    print(render(lexaudit.lock(**given), signed="sign" in given))


@command(app, verification, FormatOptions, name="verify")
def _verify(shown: FormatOptions, **given: Any) -> None:
    _run(verification, shown, **given)


@command(app, lexaudit.repair, FormatOptions)
def _repair(shown: FormatOptions, **given: Any) -> None:
    _run(lexaudit.repair, shown, **given)


@command(
    _plant,
    lexaudit.plant,
    without=[InsertionOptions],
    name="substitute",
    first=f"{_PLANT} --replacement --candidates",
)
def _substitute(**given: Any) -> None:
    """Have each trigger read as another word."""
    print(render(lexaudit.plant("substitute", **given)))


@command(
    _plant,
    lexaudit.plant,
    without=[SubstitutionOptions],
    name="insert",
    first=f"{_PLANT} --word --position",
)
def _insert(**given: Any) -> None:
    """Have the model read extra words beside each trigger."""
    from lexaudit.report.views.plant import render_room

    print(render(lexaudit.plant("insert", on_room=lambda room: print(render_room(room)), **given)))


@command(_plant, insertable, name="check")
def _check(**given: Any) -> None:
    from lexaudit.report.views.plant import render_room

    print("\n".join(map(render_room, insertable(**given))))


@command(
    app,
    lexaudit.compare,
    ExampleOptions,
    first=f"{_DATA} --trigger --add-trigger --target --sample --out --ignore-review --format",
)
def _compare(shown: FormatOptions, **given: Any) -> None:
    _run(lexaudit.compare, shown, **given)


@command(app, lexaudit.drill, FormatOptions)
def _drill(shown: FormatOptions, **given: Any) -> None:
    _run(lexaudit.drill, shown, **given)


@command(app, lexaudit.attack, ReportFormatOptions, first=f"{_ATTACK} --method --corpus")
def _attack(shown: FormatOptions, out: str = DEFAULT_FOLDER, **given: Any) -> None:
    _run(lexaudit.attack, shown, out=out, **given)


@command(
    app,
    lexaudit.review,
    ReportFormatOptions,
    first="--verdicts --exclude --max-flip-rate --min-accuracy --judge-again --llm --format",
)
def _review(shown: FormatOptions, **given: Any) -> None:
    _run(lexaudit.review, shown, **given)


@command(
    app,
    lexaudit.replay,
    ExampleOptions,
    MoreFlips,
    first="--flips --tolerance --save-fixed --flag-at --label-map --examples --format --config",
)
def _replay(shown: FormatOptions, rest: MoreFlips, flips: list[str], **given: Any) -> None:
    _run(lexaudit.replay, shown, flips=[*flips, *rest.more], **given)


@command(
    app, lexaudit.train, first=f"{_DATA} --teacher --out --mode --epochs --limit --seed --config"
)
def _train(**given: Any) -> None:
    print(render(lexaudit.train(**given)))


@command(
    app,
    lexaudit.harden,
    FormatOptions,
    first=f"{_DATA} --out --test-data --max-accuracy-loss --method --threat --epochs --format",
)
def _harden(shown: FormatOptions, **given: Any) -> None:
    if writes_rows(Path(given["out"])) and shown.format == "junit":
        raise InputError("Nothing is tested when --out is a file; drop --format junit.")
    _run(lexaudit.harden, shown, **given)
