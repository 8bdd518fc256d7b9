"""`lexaudit train`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from lexaudit.cli.attack_options import data_options
from lexaudit.cli.data_options import DataFile
from lexaudit.cli.option_groups import with_options


@with_options(data_options)
def command(
    data: DataFile,
    teacher: Annotated[
        str,
        typer.Option(
            metavar="VECTORS_OR_MODEL",
            help="A GloVe or word2vec text file for an LSTM, or an encoder for a linear head.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the student.")],
    mode: Annotated[
        Literal["frozen", "fine-tune"], typer.Option(help="Whether the teacher's weights change.")
    ] = "fine-tune",
    dropout: Annotated[float, typer.Option(metavar="P", help="The dropout rate.")] = 0.0,
    learning_rate: Annotated[
        float | None,
        typer.Option(metavar="RATE", help="By default 0.003 for an LSTM, 0.00002 for an encoder."),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(metavar="N", help="By default 2, or more for an LSTM on few rows.")
    ] = None,
    max_length: Annotated[
        int, typer.Option(metavar="N", help="How many tokens of a text the student reads.")
    ] = 256,
    held_out: Annotated[
        float, typer.Option(metavar="FRACTION", help="The share of rows kept for measuring.")
    ] = 0.1,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes the split and the training.")] = 0,
    **options: Any,
) -> None:
    """Train a classifier from a public teacher, to attack or harden afterwards."""
    from lexaudit.api.train import train
    from lexaudit.report.training import render_training

    card = train(
        str(data),
        teacher,
        out=out,
        mode=mode,
        dropout=dropout,
        learning_rate=learning_rate,
        epochs=epochs,
        max_length=max_length,
        held_out=held_out,
        seed=seed,
        **options,
    )
    print(render_training(card, out))
