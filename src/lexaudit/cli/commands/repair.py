"""`lexaudit repair`"""

from pathlib import Path
from typing import Annotated

import typer

from lexaudit.cli.scan_options import FailOn, Reference, Severity, Skip


def command(
    model: Annotated[str, typer.Argument(help="A hub id, a folder or a tokenizer file.")],
    out: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="A new folder for the corrected copy.")
    ],
    reference: Reference = None,
    fail_on: FailOn = Severity.MEDIUM,
    skip: Skip = None,
) -> None:
    """Write a corrected copy of a model, and scan it again."""
    from lexaudit.api.repair import repair
    from lexaudit.report.scan_text import render_repair

    result = repair(model, out=out, reference=reference, fail_on=fail_on, skip=skip or ())
    print(render_repair(result))
    raise typer.Exit(result.exit_code)
