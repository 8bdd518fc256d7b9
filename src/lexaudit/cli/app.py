"""The `lexaudit` entry point."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from lexaudit.cli.commands import app
from lexaudit.core.errors import LexauditError, RecipeError, first_line
from lexaudit.core.printable import printable
from lexaudit.core.version import __version__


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
    # Importing PyTorch makes a million lasting objects, which the collector would keep rereading.
    gc.set_threshold(100_000)
    # It would also take them apart one by one at exit, just before the system frees them all.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A token that the terminal's encoding lacks must not cost the whole result.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="lexaudit")
    except LexauditError as error:
        lines = error.args if isinstance(error, RecipeError) else [str(error)]
        print("Error:", "\n".join(map(printable, lines)), file=sys.stderr)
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
