"""Source texts with their reference translations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

from lexaudit.core.errors import InputError
from lexaudit.data.formats import Data, read_table
from lexaudit.data.options import DataOptions
from lexaudit.data.read import require_usable
from lexaudit.data.rows import Row
from lexaudit.data.sample import draw
from lexaudit.data.table import Line, Table, cell_text

SOURCE_NAMES = ("source_text", "source", "src", "text", "input", "sentence")
REFERENCE_NAMES = ("reference", "ref", "target_text", "target", "tgt", "translation", "label")
# Beside another likely column, these as often hold a language's code or where the row came from.
_VAGUE_NAMES = ("source", "src", "target", "tgt")


def read_translations(data: Data, options: DataOptions | None = None) -> list[Row]:
    """A row's `label` is its reference, or None in a file that has only sources."""
    options = options or DataOptions()
    if isinstance(data, list | tuple) and data and all(isinstance(row, Row) for row in data):
        return [row for _, row in draw(data, options)]
    named = [name for name in (options.text_column, options.label_column) if name]
    table = _unnested(read_table(data, options, [*named, *SOURCE_NAMES, *REFERENCE_NAMES]))
    plain = table
    if table.find(["text"]) and table.find(["translation"]):
        plain = _without(table, *(table.find([name]) for name in _VAGUE_NAMES))
    if options.text_column:
        source = table.require([options.text_column], "--text-column")
    else:
        others = _without(plain, table.find([options.label_column or ""]))
        found = _likeliest(others, SOURCE_NAMES, "--text-column")
        source = found or others.require(SOURCE_NAMES[1:], "--text-column")
    reference: str | None
    if options.label_column:
        reference = _without(table, source).require([options.label_column], "--label-column")
    else:
        others = _without(plain, source)
        reference = _likeliest(others, REFERENCE_NAMES[:-1], "--label-column")
        reference = reference or others.find(REFERENCE_NAMES)
    rows = [_row(index, line, source, reference) for index, line in draw(table.lines, options)]
    return require_usable(table, rows)


def _without(table: Table, *columns: str | None) -> Table:
    return replace(table, columns=[column for column in table.columns if column not in columns])


def _likeliest(table: Table, names: Sequence[str], option: str) -> str | None:
    found = {name: column for name in names if (column := table.find([name]))}
    if len(found) > 1 and next(iter(found)) in _VAGUE_NAMES:
        first, second, *_ = found.values()
        raise InputError(
            f"{table.name} has the columns '{first}' and '{second}', and either could be meant; "
            f"name one with {option}."
        )
    return next(iter(found.values()), None)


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
