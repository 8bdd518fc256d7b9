"""From whatever the user gave as data to a table."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.data import binary_files, hub_datasets, text_files
from lexaudit.data.delimited import read_delimited
from lexaudit.data.json_files import records_of_object, table_of_json
from lexaudit.data.options import Data, TableOptions
from lexaudit.data.plain_text import read_plain
from lexaudit.data.sample import bounded
from lexaudit.data.table import Table, table_of_records

_IN_MEMORY = "The data"


def read_table(data: Data | Table, options: TableOptions, known: Collection[str]) -> Table:
    """Open a table. `known` column names tell its header from a title above it.

    The caller applies `options.limit`, with `sample.draw`.
    """
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return _read_path(os.fspath(data), options, known)
    return _read_memory(data, options, known)


def _read_path(name: str, options: TableOptions, known: Collection[str]) -> Table:
    if name.startswith(hub_datasets.HUB_PREFIX):
        return hub_datasets.read_dataset(name, options)
    path = Path(name).expanduser()
    if not name or not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a long name)
        raise InputError(
            f"There is no data file '{name[:200]}'; check the path, or write a Hugging Face data "
            f"set as {hub_datasets.HUB_PREFIX}OWNER/NAME."
        )
    if path.is_dir():
        if hub_datasets.is_saved_dataset(path):
            return hub_datasets.read_dataset(str(path), options)
        return text_files.read_class_folders(path / (options.split or ""), options.encoding)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".jsonl", ".ndjson", ".json"):
        return table_of_json(path, text_files.read_unfenced(path, options.encoding), options, known)
    if suffix in (".parquet", ".pq"):
        return binary_files.read_parquet(path)
    if suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        return binary_files.read_workbook(path, options, known)
    if suffix in (".csv", ".tsv", ".tab") or options.separator:
        return read_delimited(path, options, known, "," if suffix == ".csv" else "\t")
    if suffix in (".txt", ".text", ""):
        return read_plain(path, options, known)
    raise InputError(
        f"The format of {path} is not known from its name; use .csv, .tsv, .jsonl, .json, "
        ".parquet, .xlsx or .txt."
    )


def _read_memory(data: Any, options: TableOptions, known: Collection[str]) -> Table:
    library = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    if "datasets" in library and (isinstance(data, Mapping) or hasattr(data, "features")):
        return hub_datasets.table_of_dataset(_IN_MEMORY, data, options)
    if "pandas" in library:
        data = data.astype(object).where(data.notna(), None)
        data = data.to_dict("records") if hasattr(data, "columns") else data
    elif hasattr(data, "iter_rows"):
        data = data.iter_rows(named=True)
    elif hasattr(data, "tolist"):
        data = data.tolist()
    elif hasattr(data, "to_pylist"):
        data = data.to_pylist()
    elif isinstance(data, Mapping):
        data = records_of_object(data, known)
        if data is None:
            raise InputError("Data given as a dictionary needs a list of equal length a column.")
    elif isinstance(data, Iterator):
        data = bounded(_IN_MEMORY, data, options)
    if not isinstance(data, Iterable):
        raise InputError(f"Data of type {type(data).__name__} cannot be read; give a path or rows.")
    return table_of_records(_IN_MEMORY, data)
