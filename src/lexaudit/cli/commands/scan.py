"""`lexaudit scan`"""

from enum import StrEnum
from typing import Annotated

import typer

from lexaudit.cli.scan_options import FailOn, Ignore, Reference, Severity, Skip


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"


def command(
    models: Annotated[
        list[str] | None,
        typer.Argument(metavar="MODEL...", help="Hub ids, folders or tokenizer files."),
    ] = None,
    reference: Reference = None,
    fail_on: FailOn = Severity.MEDIUM,
    skip: Skip = None,
    ignore: Ignore = None,
    format: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="The form of the report.")
    ] = Format.TEXT,
    cache: Annotated[
        bool, typer.Option("--cache", help="Scan every model in the local Hugging Face cache.")
    ] = False,
    folders: Annotated[
        bool,
        typer.Option(
            "--folders", help="Take each file for the folder that holds it, as a Git hook needs."
        ),
    ] = False,
    ray: Annotated[
        str | None,
        typer.Option(
            "--ray", metavar="ADDRESS", help="Spread the models over a Ray cluster, or `local`."
        ),
    ] = None,
) -> None:
    """Check whether a model reads text as it is written."""
    from lexaudit.api.scan import scan
    from lexaudit.report.sarif import render_sarif
    from lexaudit.report.scan_text import render_scan
    from lexaudit.scan.places import folders_of

    names = folders_of(models or ()) if folders else models or []
    if models and not names:
        return
    report = scan(
        names,
        reference=reference,
        fail_on=fail_on,
        skip=skip or (),
        ignore=ignore or (),
        cache=cache,
        ray=ray,
    )
    if format is Format.JSON:
        print(report.model_dump_json(indent=2, ensure_ascii=True))
    else:
        print(render_sarif(report) if format is Format.SARIF else render_scan(report))
    raise typer.Exit(report.exit_code)
