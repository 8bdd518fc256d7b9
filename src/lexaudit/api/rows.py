"""The user's rows, read as the model's task needs them."""

from collections.abc import Sequence

from lexaudit.core.errors import InputError
from lexaudit.data.options import Data, DataOptions
from lexaudit.data.read import read_flag_rows, read_rows
from lexaudit.data.rows import Row
from lexaudit.data.search import read_queries
from lexaudit.data.spans import read_tagged
from lexaudit.data.tasks import recognise
from lexaudit.models.adapters.heads import WRITER, other_kind
from lexaudit.models.classifier import Classifier
from lexaudit.models.decision import Answer, task_shown
from lexaudit.models.oracle import Oracle
from lexaudit.models.ranking import refuse_bare_lists


def read_for(model: Classifier, data: Data, options: DataOptions) -> tuple[str | None, list[Row]]:
    """With the task, if the model or the data shows it."""
    if model.task == "translation":
        raise other_kind(model.name, WRITER)
    task, opened = recognise(data, options, model.task)
    if task != "search" and (options.qrels or options.candidates):
        raise InputError(
            "--qrels and --candidates are for a search model; drop them, or give --top-k."
        )
    are_rows = isinstance(opened, list) and all(isinstance(row, Row) for row in opened)
    if task == "entities" and not are_rows:
        return task, read_tagged(opened, options)
    if task == "search" and not are_rows:
        return task, read_queries(opened, options, model.documents, model.reranks)
    read = read_flag_rows if model.flag_at else read_rows
    return task, read(opened, options, model.labels or ())


def task_by_asking(model: Classifier, rows: Sequence[Row]) -> str | None:
    """For a function or an endpoint whose rows have no labels to show it. One query mostly does."""
    if model.labels or model.flag_at or any(row.label or row.pair for row in rows):
        return None
    oracle, texts = Oracle(model), [row.text for row in rows if not row.problem]
    for some in texts[:1], texts:
        answers = [one for one in oracle.check(some, "") if isinstance(one, Answer)]
        refuse_bare_lists(model.name, answers)
        if task := task_shown(answers):
            return task
    return None
