"""Source texts with their reference translations."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice

from lexaudit.core.errors import InputError
from lexaudit.data.formats import Data, read_table
from lexaudit.data.options import DataOptions
from lexaudit.data.rows import Row
from lexaudit.data.table import Line, Table, cell_text

SOURCE_NAMES = ("source", "src", "source_text", "text", "input", "sentence")
REFERENCE_NAMES = ("reference", "target", "ref", "tgt", "translation", "target_text", "label")


def read_translations(data: Data, options: DataOptions | None = None) -> list[Row]:
    """A row's `label` is its reference, or None in a file that has only sources."""
    options = options or DataOptions()
    if isinstance(data, list | tuple) and data and all(isinstance(row, Row) for row in data):
        return list(data[: options.limit])
    named = [name for name in (options.text_column, options.label_column) if name]
    table = _unnested(read_table(data, options, [*named, *SOURCE_NAMES, *REFERENCE_NAMES]))
    source = table.require(
        [options.text_column] if options.text_column else SOURCE_NAMES, "--text-column"
    )
    others = replace(table, columns=[column for column in table.columns if column != source])
    reference = None
    if options.label_column:
        reference = others.require([options.label_column], "--label-column")
    elif others.columns:
        reference = others.find(REFERENCE_NAMES)
    lines = islice(table.lines, options.limit)
    rows = [_row(index, line, source, reference) for index, line in enumerate(lines)]
    if not rows:
        raise InputError(f"{table.name} has a header but no rows; give at least one row.")
    if all(row.problem for row in rows):
        raise InputError(f"No row of {table.name} can be used; in the first, {rows[0].problem}.")
    return rows


def _unnested(table: Table) -> Table:
    """Hugging Face data sets write a pair as {"translation": {"en": ..., "de": ...}}."""
    lines = iter(table.lines)
    top = list(islice(lines, 1))
    nested = top[0].cells.get("translation") if top else None
    if not isinstance(nested, Mapping):
        return replace(table, lines=chain(top, lines))

    def opened() -> Iterator[Line]:
        for line in chain(top, lines):
            cells = line.cells.get("translation")
            yield Line(cells if isinstance(cells, Mapping) else {}, line.problem)

    return Table(table.name, list(nested), opened())


def _row(index: int, line: Line, source: str, reference: str | None) -> Row:
    problem = line.problem
    values = {}
    for role, column in (("source", source), ("reference", reference)):
        if column is not None:
            value = (cell_text(line.cells.get(column)) or "").strip()
            values[role] = value.encode(errors="replace").decode()
            if not value or values[role] != value:
                problem = problem or f"its {role} is empty or is not text"
    return Row(index, values["source"], values.get("reference"), problem=problem)
