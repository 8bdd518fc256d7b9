"""Rows of classification data, from a file or from memory."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import cast

from lexaudit.core.errors import InputError
from lexaudit.data.flags import list_text, mark_columns
from lexaudit.data.formats import Data, read_table
from lexaudit.data.labels import means_unflagged
from lexaudit.data.options import DataOptions
from lexaudit.data.placeholders import is_placeholder, mark_placeholders
from lexaudit.data.rows import Row
from lexaudit.data.sample import draw
from lexaudit.data.table import Line, Table, cell_text, column_key

__all__ = ["Data", "DataOptions", "read_flag_rows", "read_rows"]

TEXT_NAMES = (
    *("text", "sentence", "review", "review_text", "content", "comment", "comment_text"),
    *("message", "tweet", "body", "document", "utterance", "input", "prompt", "texts", "reviews"),
)
LABEL_NAMES = (
    *("label", "labels", "gold_label", "class", "target", "sentiment", "polarity", "intent"),
    *("category", "label_text", "label_name", "gold", "y"),
)
PAIR_NAMES = (
    ("text", "text_pair"),
    ("sentence1", "sentence2"),
    ("premise", "hypothesis"),
    ("question1", "question2"),
    ("question", "sentence"),
    ("text1", "text2"),
    ("text_a", "text_b"),
)


def read_rows(
    data: Data, options: DataOptions | None = None, classes: Collection[str] = ()
) -> list[Row]:
    """Read the rows. One that cannot be used has a `problem`, and keeps its place.

    `classes` are the model's labels, if known: none of them is taken for a placeholder.
    """
    options = options or DataOptions()
    if _holds_rows(data):
        return [row for _, row in draw(cast("list[Row]", data), options)]
    table = _open_table(data, options)
    text, pair, label = _choose_columns(table, options)
    # What a label means must not depend on which rows were drawn.
    spellings: Counter[str] = Counter()

    def counted(line: Line) -> Line:
        if label and not line.problem:
            spellings[cell_text(line.cells.get(label)) or ""] += 1
        return line

    drawn = draw(map(counted, table.lines), options)
    rows = [_row(index, line, text, pair, label) for index, line in drawn]
    return require_usable(table, mark_placeholders(rows, spellings, classes, options.label_map))


def read_flag_rows(data: Data, options: DataOptions, classes: Collection[str] = ()) -> list[Row]:
    """Rows for a model that flags: with a list of labels, perhaps empty, or a column for each."""
    if _holds_rows(data):
        return read_rows(data, options)
    named = [name.strip() for name in (options.label_column or "").split(",") if name.strip()]
    table = _open_table(data, options, named)
    several = len(named) > 1 and not table.find([options.label_column or ""])
    text, pair, label = _choose_columns(
        table, replace(options, label_column=None) if several else options
    )
    drawn = draw(table.lines, options)
    others = [column for column in table.columns if column not in (text, pair)]
    own = {column_key(name) for name in (*classes, *options.label_map)}
    marks = [column for column in others if column_key(column) in own]
    if several:
        marks = [table.require([name], "--label-column") for name in named]
    elif options.label_column or (label and not marks):
        # A column that is named for a label is that label's, and says nothing of the rest.
        marks = [column for column in marks if column == label]
    elif not marks:
        marks = mark_columns([line for _, line in drawn], others)
    for column in marks:
        table.find([column])
    rows = [_row(index, line, text, pair, None) for index, line in drawn]
    if marks:
        cells = [{column: line.cells.get(column) for column in marks} for _, line in drawn]
        rows = [replace(row, label=list_text(one)) for row, one in zip(rows, cells, strict=True)]
    elif label:
        spellings = [list_text(line.cells.get(label)) for _, line in drawn]
        rows = _with_lists(rows, spellings, options)
    return require_usable(table, rows)


def _with_lists(rows: list[Row], spellings: Sequence[str], options: DataOptions) -> list[Row]:
    """An empty cell is an empty list, unless the column has its own way to say "no flag"."""
    says_so = any(map(means_unflagged, spellings)) or "[]" in spellings
    if not (says_so or all(map(is_placeholder, spellings))):
        spellings = [one or "[]" for one in spellings]
    rows = [replace(row, label=one) for row, one in zip(rows, spellings, strict=True)]
    return mark_placeholders(rows, Counter(spellings), (), options.label_map)


def _holds_rows(data: Data) -> bool:
    return isinstance(data, list | tuple) and bool(data) and all(isinstance(r, Row) for r in data)


def _open_table(data: Data, options: DataOptions, labels: Sequence[str] = ()) -> Table:
    named = [options.text_column, options.label_column, options.pair_column, *labels]
    usual = [*TEXT_NAMES, *LABEL_NAMES, *(name for pair in PAIR_NAMES for name in pair)]
    return read_table(data, options, [*filter(None, named), *usual])


def require_usable(table: Table, rows: list[Row]) -> list[Row]:
    if not rows:
        raise InputError(f"{table.name} has a header but no rows; give at least one row.")
    if all(row.problem for row in rows):
        raise InputError(
            f"No row read from {table.name} can be used; in the first, {rows[0].problem}."
        )
    return rows


def _choose_columns(table: Table, options: DataOptions) -> tuple[str, str | None, str | None]:
    def named(name: str | None, option: str) -> str | None:
        return table.require([name], option) if name else None

    text = named(options.text_column, "--text-column")
    pair = named(options.pair_column, "--pair-column")
    label = named(options.label_column, "--label-column")
    taken = (text, pair, label)
    free = replace(table, columns=[column for column in table.columns if column not in taken])
    if text is None and pair is None:
        found = ((free.find([first]), free.find([second])) for first, second in PAIR_NAMES)
        text, pair = next((both for both in found if all(both)), (None, None))
    if text is None and len(table.columns) == 1 and not options.header:
        text = table.columns[0]
    firsts = [first for first, _ in PAIR_NAMES if pair]
    text = text or free.require([*TEXT_NAMES, *firsts], "--text-column")
    return text, pair, label or free.find(LABEL_NAMES)


def _row(index: int, line: Line, text: str, pair: str | None, label: str | None) -> Row:
    problem = line.problem
    values: dict[str, str] = {}
    for role, column in (("text", text), ("second text", pair), ("label", label)):
        if column is None:
            continue
        value = cell_text(line.cells.get(column))
        if value is None:
            hint = " (several labels a row need --flag-at)" if role == "label" else ""
            problem = problem or f"its {role} is a list or an object, not a single value{hint}"
        elif role != "label" and not value.strip():
            problem = problem or f"its {role} is empty"
        # JSON can spell half of a surrogate pair, which no tokenizer or file will take.
        values[role] = (value or "").encode(errors="replace").decode()
        if values[role] != (value or ""):
            problem = problem or f"its {role} is not valid Unicode"
    spelling = values["label"].strip() if label else None
    return Row(index, values["text"], spelling, values.get("second text"), problem)
