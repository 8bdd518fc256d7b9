"""The `lexaudit` entry point."""

import io
import os
import sys
from typing import Annotated

import typer

from lexaudit import __version__
from lexaudit.cli.commands import attack, audit, compare, harden, lock, plant, repair, scan, train
from lexaudit.core.errors import LexauditError, first_line
from lexaudit.core.printable import printable

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

app.command("audit")(audit.command)
app.command("scan")(scan.command)
app.command("lock")(lock.command)
app.command("repair")(repair.command)
app.add_typer(plant.command, name="plant")
app.command("compare")(compare.command)
app.command("attack")(attack.command)
app.command("train")(train.command)
app.command("harden")(harden.command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"lexaudit {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Audit what a text model inherits from its public upstream."""


def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A token that the terminal's encoding lacks must not cost the whole result.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="lexaudit")
    except LexauditError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)
    except Exception as error:
        if os.environ.get("LEXAUDIT_DEBUG"):
            raise
        # Python's own exit status for a crash is 1, which here would mean "a finding".
        print(
            f"Error: the check stopped on an unexpected {type(error).__name__} "
            f"({printable(first_line(error))}); set LEXAUDIT_DEBUG=1 to see where.",
            file=sys.stderr,
        )
        sys.exit(3)
