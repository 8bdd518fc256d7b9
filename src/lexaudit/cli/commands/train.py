"""`lexaudit train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from lexaudit.cli import data_options as reading


def command(
    data: reading.DataFile,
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
    text_column: reading.TextColumn = None,
    label_column: reading.LabelColumn = None,
    label_map: reading.LabelMap = None,
    encoding: reading.Encoding = "utf-8",
    separator: reading.Separator = None,
    no_header: reading.NoHeader = False,
    sheet: reading.Sheet = None,
    split: reading.Split = None,
    subset: reading.Subset = None,
    limit: reading.Limit = None,
) -> None:
    """Train a classifier from a public teacher, to attack or harden afterwards."""
    from lexaudit.api.train import train
    from lexaudit.data.options import DataOptions
    from lexaudit.report.training import render_training
    from lexaudit.students.options import TrainOptions

    options = TrainOptions(
        mode=mode,
        dropout=dropout,
        learning_rate=learning_rate,
        epochs=epochs,
        max_length=max_length,
        held_out=held_out,
        seed=seed,
    )
    data_options = DataOptions(
        text_column=text_column,
        label_column=label_column,
        label_map=reading.parse_label_map(label_map),
        encoding=encoding,
        separator=separator,
        header=not no_header,
        sheet=sheet,
        split=split,
        subset=subset,
        limit=limit,
    )
    print(render_training(train(data or "", teacher, out, options, data_options), out))
