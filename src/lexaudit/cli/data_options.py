"""Options that say how to read a data file, for every command that takes one."""

from typing import Annotated, Any

import typer

from lexaudit.core.errors import InputError


def _option(name: str, metavar: str | None, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Data", **more)


DataFile = Annotated[
    str | None,
    _option(
        "--data",
        "FILE",
        "CSV, TSV, JSON Lines, Parquet, Excel, plain lines, a folder per class, or "
        "hf://datasets/OWNER/NAME.",
    ),
]
TextColumn = Annotated[
    str | None, _option("--text-column", "NAME", "The column of texts, if its name is unusual.")
]
LabelColumn = Annotated[
    str | None, _option("--label-column", "NAME", "The column of labels, if its name is unusual.")
]
PairColumn = Annotated[
    str | None, _option("--pair-column", "NAME", "The second text, for a sentence-pair model.")
]
LabelMap = Annotated[
    list[str] | None,
    _option("--label-map", "DATA=MODEL", "Which model label a data label stands for. Repeats."),
]
Encoding = Annotated[str, _option("--encoding", "NAME", "The file's text encoding.")]
Separator = Annotated[
    str | None, _option("--separator", "CHAR", "The cell separator, if not , ; | or tab.")
]
NoHeader = Annotated[
    bool, _option("--no-header", None, "The file has no header; name columns by number, from 1.")
]
Sheet = Annotated[str | None, _option("--sheet", "NAME", "The sheet of a workbook.")]
Split = Annotated[str | None, _option("--split", "NAME", "The split of a data set.")]
Subset = Annotated[str | None, _option("--subset", "NAME", "The subset of a hub data set.")]
Limit = Annotated[int | None, _option("--limit", "N", "Take only the first N rows.", min=1)]


def parse_label_map(entries: list[str] | None) -> dict[str, str]:
    """The values of --label-map, as `DataOptions.label_map`."""
    mapping: dict[str, str] = {}
    for entry in entries or ():
        # Several may share one option: 0=negative,1=positive.
        for part in entry.split(",") if entry.count("=") > 1 else [entry]:
            source, _, target = (side.strip() for side in part.rpartition("="))
            if not (source and target) or mapping.setdefault(source, target) != target:
                raise InputError(
                    f"--label-map '{part}' cannot be used; give each data label once, as in "
                    "--label-map 0=negative."
                )
    return mapping
