"""Rows of classification data, from a file or from memory."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice

from lexaudit.core.errors import InputError
from lexaudit.data.formats import Data, read_table
from lexaudit.data.labels import label_key
from lexaudit.data.options import DataOptions
from lexaudit.data.rows import Row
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
_PLACEHOLDERS = {
    *("", "-1", "-100", "-", "?", "nan", "null", "n/a", "<na>", "unlabeled", "unlabelled"),
    *("#n/a", "#div/0!", "#ref!", "#value!", "#name?"),
}


def read_rows(
    data: Data, options: DataOptions | None = None, classes: Collection[str] = ()
) -> list[Row]:
    """Read the rows. One that cannot be used has a `problem`, and keeps its place.

    `classes` are the model's labels, if known: none of them is taken for a placeholder.
    """
    options = options or DataOptions()
    if isinstance(data, list | tuple) and data and all(isinstance(row, Row) for row in data):
        return list(data[: options.limit])
    named = [options.text_column, options.label_column, options.pair_column]
    usual = [*TEXT_NAMES, *LABEL_NAMES, *(name for pair in PAIR_NAMES for name in pair)]
    table = read_table(data, options, [*filter(None, named), *usual])
    columns = _choose_columns(table, options)
    lines = islice(table.lines, options.limit)
    rows = [_row(index, line, *columns) for index, line in enumerate(lines)]
    if not rows:
        raise InputError(f"{table.name} has a header but no rows; give at least one row.")
    rows = _mark_placeholders(rows, [*options.label_map, *classes])
    if all(row.problem for row in rows):
        raise InputError(f"No row of {table.name} can be used; in the first, {rows[0].problem}.")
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


def _mark_placeholders(rows: list[Row], classes: Sequence[str]) -> list[Row]:
    counts = Counter(label_key(row.label or "") for row in rows if not row.problem)
    placeholders = _PLACEHOLDERS - {label_key(name) for name in classes if name}
    if counts.keys() - {""} == {"-1", "1"} and min(counts["-1"], counts["1"]) >= 3:
        placeholders -= {"-1"}  # Two classes written as signs.
    if counts.keys() <= placeholders:
        # Such as a benchmark's test split: data without labels.
        return [replace(row, label=None) for row in rows]
    return [
        replace(row, label=row.label or None, problem=row.problem or _unlabelled(row.label))
        if label_key(row.label or "") in placeholders
        else row
        for row in rows
    ]


def _unlabelled(label: str | None) -> str:
    if not label:
        return "its label is empty"
    return f"its label, {label}, is a placeholder (if it is a class, name it with --label-map)"
