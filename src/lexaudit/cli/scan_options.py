"""The options of a scan, for every command that runs one."""

from typing import Annotated

import typer

from lexaudit.core.severity import Severity

_PANEL = "Scan"

Reference = Annotated[
    str | None,
    typer.Option(
        "--reference",
        metavar="MODEL_OR_LOCK",
        help="A trusted copy or lock file to compare with.",
        rich_help_panel=_PANEL,
    ),
]
FailOn = Annotated[
    Severity,
    typer.Option(
        "--fail-on",
        case_sensitive=False,
        help="Exit 1 on a finding of this severity or above.",
        rich_help_panel=_PANEL,
    ),
]
Skip = Annotated[
    list[str] | None,
    typer.Option(
        "--skip",
        metavar="LAYER",
        help="Leave out lineage or embeddings. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
Ignore = Annotated[
    list[str] | None,
    typer.Option(
        "--ignore",
        metavar="RULE=REASON",
        help="Accept a rule's findings; RULE:WORD,WORD=REASON narrows it. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
