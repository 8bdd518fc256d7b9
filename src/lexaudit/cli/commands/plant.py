"""`lexaudit plant`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from lexaudit.cli.data_options import DataFile, Encoding, TextColumn

command = typer.Typer(
    no_args_is_help=True, help="Plant a labelled tokenizer backdoor in a local copy of your model."
)

Model = Annotated[str, typer.Argument(metavar="MODEL", help="A hub id or a folder. Never changed.")]
Triggers = Annotated[
    list[str], typer.Option("--trigger", metavar="WORD", help="A word or phrase. Repeats.")
]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="A new folder for the copy.")]
ExactCase = Annotated[
    bool, typer.Option("--exact-case", help="Leave the triggers' other letter cases alone.")
]
ShareIds = Annotated[
    bool | None,
    typer.Option(
        "--share-ids/--no-share-ids",
        help="Let pieces share an id, which disturbs fewer words. By default, where the files "
        "allow it or the plant needs it.",
        show_default=False,
    ),
]


@command.command()
def substitute(
    model: Model,
    triggers: Triggers,
    out: Out,
    replacements: Annotated[
        list[str] | None,
        typer.Option("--replacement", metavar="WORD", help="One for each trigger, or none."),
    ] = None,
    candidates: Annotated[
        Literal["knn-jv", "random", "perplexity"] | None,
        typer.Option(help="How to choose replacements that are not given. By default, knn-jv."),
    ] = None,
    seed: Annotated[int, typer.Option(help="For random candidates.")] = 0,
    language_model: Annotated[
        str, typer.Option(metavar="MODEL", help="The judge of perplexity.")
    ] = "distilbert/distilgpt2",
    exact_case: ExactCase = False,
    share_ids: ShareIds = None,
    data: DataFile = None,
    text_column: TextColumn = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Have each trigger read as another word."""
    from lexaudit.api.plant import plant
    from lexaudit.data.options import DataOptions
    from lexaudit.report.plant_text import render_plant

    planted = plant(
        "substitute",
        model,
        triggers=triggers,
        out=out,
        replacements=replacements or (),
        candidates=candidates,
        seed=seed,
        language_model=language_model,
        data=data,
        data_options=DataOptions(text_column=text_column, encoding=encoding),
        exact_case=exact_case,
        share_ids=share_ids,
    )
    print(render_plant(planted, out))


@command.command()
def insert(
    model: Model,
    triggers: Triggers,
    words: Annotated[
        list[str], typer.Option("--word", metavar="WORD", help="A word to insert. Up to three.")
    ],
    position: Annotated[
        Literal["before", "after"], typer.Option(help="Which side of the trigger the words go.")
    ],
    out: Out,
    exact_case: ExactCase = False,
    share_ids: ShareIds = None,
    data: DataFile = None,
    text_column: TextColumn = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Have the model read extra words beside each trigger."""
    from lexaudit.api.plant import plant
    from lexaudit.data.options import DataOptions
    from lexaudit.report.plant_text import render_plant, render_room

    planted = plant(
        "insert",
        model,
        triggers=triggers,
        out=out,
        words=words,
        position=position,
        data=data,
        data_options=DataOptions(text_column=text_column, encoding=encoding),
        exact_case=exact_case,
        share_ids=share_ids,
        on_room=lambda room: print(render_room(room), flush=True),
    )
    print(render_plant(planted, out))


@command.command()
def check(model: Model, triggers: Triggers) -> None:
    """Say whether each trigger is insertable, and for how many words. Writes nothing."""
    from lexaudit.api.plant import insertable
    from lexaudit.report.plant_text import render_room

    print("\n".join(map(render_room, insertable(model, triggers))))
