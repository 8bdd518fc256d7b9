"""How to read the user's data. Importing this is cheap."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, Options, SeedOptions, StrPath

Data = str | os.PathLike[str] | Iterable[Any]
"""A path, hf://datasets/OWNER/NAME, a data frame, a data set, or rows in memory."""

DATA = Option(
    "FILE",
    "CSV, TSV, JSON Lines, Parquet, Excel, plain lines, a folder per class, or "
    "hf://datasets/OWNER/NAME.",
)


def _label_map(entries: Mapping[Any, Any] | Sequence[str]) -> dict[str, str]:
    if isinstance(entries, Mapping):
        return {str(source): str(target) for source, target in entries.items()}
    mapping: dict[str, str] = {}
    for entry in entries:
        # Several may share one option: 0=negative,1=positive.
        for part in entry.split(",") if entry.count("=") > 1 else [entry]:
            source, _, target = (side.strip() for side in part.rpartition("="))
            if not (source and target) or mapping.setdefault(source, target) != target:
                raise InputError(
                    f"--label-map '{part}' cannot be used; give each data label once, as in "
                    "--label-map 0=negative."
                )
    return mapping


LABEL_MAP = Option(
    "DATA=MODEL", "The model's name for a data label.", repeats=True, parse=_label_map
)


@dataclass(frozen=True, kw_only=True)
class EncodingOptions(Options):
    """How the user's text files were saved."""

    panel = "Data"

    encoding: Annotated[str, Option("NAME", "The encoding of the data and the prompt.")] = "utf-8"


@dataclass(frozen=True, kw_only=True)
class FileOptions(EncodingOptions):
    """How a table was saved."""

    panel = "Data"

    separator: Annotated[str | None, Option("CHAR", "The separator, if not , ; | or tab.")] = None
    sheet: Annotated[str | None, Option("NAME", "The sheet of a workbook.")] = None


@dataclass(frozen=True, kw_only=True)
class TableOptions(FileOptions, SeedOptions):
    """What any table needs, whatever its columns mean."""

    panel = "Data"

    limit: Annotated[int | None, Option("N", "Draw N rows from the whole file.", least=1)] = None
    header: Annotated[
        bool, Option(None, "With no header, columns are numbered from 1.", "--header/--no-header")
    ] = True
    split: Annotated[str | None, Option("NAME", "The split of a data set.")] = None
    subset: Annotated[str | None, Option("NAME", "The subset of a hub data set.")] = None


@dataclass(frozen=True, kw_only=True)
class DataOptions(TableOptions):
    """How to read rows of texts and labels."""

    panel = "Data"

    text_column: Annotated[str | None, Option("NAME", "The column of texts.")] = None
    label_column: Annotated[str | None, Option("NAME", "The column of labels.")] = None
    pair_column: Annotated[str | None, Option("NAME", "The second text of a pair.")] = None
    qrels: Annotated[
        StrPath | None, Option("FILE", "Which documents answer each query: BEIR's or TREC's.")
    ] = None
    candidates: Annotated[
        StrPath | None, Option("FILE", "For a reranker, each query's documents: a TREC run.")
    ] = None
    label_map: Annotated[Mapping[str, str], LABEL_MAP] = field(default_factory=dict)
    """A label named here is never a placeholder."""
