"""`lexaudit harden`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lexaudit.cli import attack_options as shared
from lexaudit.cli.data_options import DataFile
from lexaudit.cli.option_groups import with_options


@with_options(
    shared.method_option, shared.attack_options, shared.data_options, shared.detail_options
)
def command(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A student, or a Hugging Face classifier.")
    ],
    data: DataFile,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the new model.")],
    attack_rows: Annotated[
        int, typer.Option(metavar="N", help="The most training rows attacked for examples.")
    ] = 1000,
    test_rows: Annotated[
        int, typer.Option(metavar="N", help="The most rows attacked before and after.")
    ] = 300,
    held_out: Annotated[
        float, typer.Option(metavar="FRACTION", help="The largest share of rows kept for that.")
    ] = 0.25,
    learning_rate: Annotated[
        float | None, typer.Option(metavar="RATE", help="By default a student's own, or 0.00002.")
    ] = None,
    epochs: Annotated[int, typer.Option(metavar="N", help="Passes over the rows.")] = 2,
    **options: Any,
) -> None:
    """Train a model on an attack's examples, then attack it afresh to see if that helped."""
    from lexaudit.api.harden import harden
    from lexaudit.report.training import render_hardening

    result = harden(
        model,
        str(data),
        out=out,
        attack_rows=attack_rows,
        test_rows=test_rows,
        held_out=held_out,
        learning_rate=learning_rate,
        epochs=epochs,
        **options,
    )
    print(render_hardening(result, out))
