"""Parquet files and Excel workbooks."""

import json
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from lexaudit.core.errors import InputError, first_line, require_extra
from lexaudit.data.options import TableOptions
from lexaudit.data.table import Table, table_of_grid, table_of_records

_ROWS_AT_ONCE = 10_000


def read_parquet(path: Path) -> Table:
    require_extra("models", "polars")
    return table_of_records(str(path), _parquet_records(path))


def _parquet_records(path: Path) -> Iterator[dict[str, Any]]:
    import polars as pl

    try:
        # The datasets library stores classes as numbers, and their names in the file's metadata.
        stored = json.loads(pl.read_parquet_metadata(path).get("huggingface", "{}"))
        features = stored.get("info", {}).get("features", {})
        inner = {key: one[0] if isinstance(one, list) else one for key, one in features.items()}
        inner = {key: one.get("feature", one) for key, one in inner.items()}
        names = {key: one["names"] for key, one in inner.items() if "names" in one}
        frame = pl.scan_parquet(path, glob=False)
        for start in range(0, frame.select(pl.len()).collect().item(), _ROWS_AT_ONCE):
            for record in frame.slice(start, _ROWS_AT_ONCE).collect().iter_rows(named=True):
                yield name_classes(record, names)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        raise InputError(
            f"{path} cannot be read as Parquet ({first_line(error)}); export it again."
        ) from None


def name_classes(record: dict[str, Any], names: Mapping[str, list[str]]) -> dict[str, Any]:
    """Replace class numbers by the data set's own names, as its order may not be the model's."""
    for column, classes in names.items():
        if column in record:
            record[column] = _named(record[column], classes)
    return record


def _named(value: Any, classes: list[str]) -> Any:
    if isinstance(value, list):
        return [_named(one, classes) for one in value]
    return classes[value] if isinstance(value, int) and 0 <= value < len(classes) else value


def read_workbook(path: Path, options: TableOptions, known: Collection[str]) -> Table:
    require_extra("models", "fastexcel", "polars")
    import fastexcel

    try:
        book = fastexcel.read_excel(path)
        names = [name for name in book.sheet_names if _is_called(name, options.sheet)]
        sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in names]
        grids = {
            sheet.name: [[cell or "" for cell in row] for row in sheet.to_polars().iter_rows()]
            for sheet in sheets
            if sheet.height and (options.sheet or sheet.visible == "visible")
        }
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({first_line(error)}); save it again."
        ) from None
    tables = {
        name: table_of_grid(f"Sheet '{name}' of {path}", grid, known, options.header)
        for name, grid in grids.items()
    }
    fitting = [table for table in tables.values() if table.find(known)] or list(tables.values())
    if len(fitting) != 1:
        cause = "several sheets with data" if fitting else "no such sheet with data"
        raise InputError(
            f"{path} has {cause}; choose one of {', '.join(book.sheet_names)} with --sheet."
        )
    return fitting[0]


def _is_called(name: str, wanted: str | None) -> bool:
    return wanted is None or name.strip().casefold() == wanted.strip().casefold()
