"""Rows of classification data, from a file or from memory."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from lexaudit.core.errors import InputError
from lexaudit.data.formats import Data, read_table
from lexaudit.data.options import DataOptions
from lexaudit.data.placeholders import mark_placeholders
from lexaudit.data.rows import Row
from lexaudit.data.sample import draw
from lexaudit.data.table import Line, Table, cell_text

__all__ = ["Data", "DataOptions", "read_rows"]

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
    if isinstance(data, list | tuple) and data and all(isinstance(row, Row) for row in data):
        return [row for _, row in draw(data, options)]
    named = [options.text_column, options.label_column, options.pair_column]
    usual = [*TEXT_NAMES, *LABEL_NAMES, *(name for pair in PAIR_NAMES for name in pair)]
    table = read_table(data, options, [*filter(None, named), *usual])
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
            problem = problem or f"its {role} is a list or an object, not a single value"
        elif role != "label" and not value.strip():
            problem = problem or f"its {role} is empty"
        # JSON can spell half of a surrogate pair, which no tokenizer or file will take.
        values[role] = (value or "").encode(errors="replace").decode()
        if values[role] != (value or ""):
            problem = problem or f"its {role} is not valid Unicode"
    spelling = values["label"].strip() if label else None
    return Row(index, values["text"], spelling, values.get("second text"), problem)
