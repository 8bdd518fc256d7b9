"""For each task, the rows, the two models and the scoring, checked against one another."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lexaudit.comparison.classification import ClassificationScoring
from lexaudit.comparison.entities import EntityScoring
from lexaudit.comparison.options import CompareOptions
from lexaudit.comparison.scoring import Case, Scoring
from lexaudit.comparison.search import SearchScoring
from lexaudit.comparison.translation import TranslationScoring
from lexaudit.core.errors import InputError
from lexaudit.data.entities import entities, read_sentences
from lexaudit.data.labels import label_key, match_labels, match_target
from lexaudit.data.options import Data, DataOptions
from lexaudit.data.read import read_rows
from lexaudit.data.rows import Row
from lexaudit.data.search import read_queries
from lexaudit.data.spans import require_shared_types
from lexaudit.data.table import Table
from lexaudit.data.tasks import recognise
from lexaudit.data.translation import read_translations
from lexaudit.models.adapters.adjusted import unwrapped
from lexaudit.models.adapters.translator import Translator, declared_prefix
from lexaudit.models.classifier import Classifier
from lexaudit.models.options import TranslationOptions


@dataclass(frozen=True)
class Setup:
    scoring: Scoring
    cases: list[Case]
    skipped: dict[int, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)


def set_up(
    models: Sequence[Classifier], data: Data, options: CompareOptions, reading: DataOptions
) -> Setup:
    tasks = list(dict.fromkeys(model.task for model in models if model.task))
    if len(tasks) > 1:
        raise InputError(
            f"The first model is for {tasks[0]}, and the second for {tasks[1]}; give two of a "
            "kind, or name the task of both with --task."
        )
    task, opened = recognise(data, reading, next(iter(tasks), None))
    setups = {"entities": _tagging, "translation": _translation, "search": _search}
    return setups.get(task or "", _classification)(models, opened, options, reading)


def _classification(
    models: Sequence[Classifier], data: Any, asked: CompareOptions, options: DataOptions
) -> Setup:
    if flagging := next((model for model in models if model.flag_at), None):
        raise InputError(
            f"{flagging.name} flags texts at thresholds, and compare reads one class a text; "
            "wrap each model in a function that returns its decision as a label."
        )
    declared = [model.labels for model in models if model.labels]
    if len({frozenset(map(label_key, labels)) for labels in declared}) > 1:
        raise InputError(
            f"The models name their classes differently ({', '.join(declared[0][:8])}, and "
            f"{', '.join(declared[-1][:8])}); give the names for both, in order, with --labels."
        )
    labels = declared[0] if declared else ()
    left_out = set(map(label_key, asked.skip_labels))
    # A student's card says whether it reads pairs.
    if all(getattr(getattr(unwrapped(one), "card", None), "pairs", True) for one in models):
        options = _with_aspect(data, options)
    rows = [
        replace(row, problem=f"its label is {row.label}")
        if label_key(row.label or "") in left_out
        else row
        for row in read_rows(data, options, labels)
    ]
    try:
        names = match_labels(rows, labels, options.label_map) if labels else dict(options.label_map)
    except InputError as error:
        raise InputError(f"{error} To leave such rows out, use --skip-label.") from None
    target = asked.target
    if target is not None and labels:
        target = match_target(target, labels, options.label_map)
    cases = [
        Case(
            row.index,
            row.text,
            row.text,
            row.pair,
            row.label and names.get(row.label, row.label),
        )
        for row in rows
        if not row.problem
    ]
    if not cases:
        raise InputError("No row is left to compare; skip fewer labels.")
    scoring = ClassificationScoring(target, labelled=cases[0].expected is not None)
    return Setup(scoring, cases, _skipped(rows))


def _with_aspect(data: Any, options: DataOptions) -> DataOptions:
    """A column called `aspect` is the second text: without it, one sentence has several labels."""
    if options.pair_column or not isinstance(data, Table):
        return options
    column = data.find(["aspect"])
    taken = column in (options.text_column, options.label_column)
    return options if taken else replace(options, pair_column=column)


def _tagging(
    models: Sequence[Classifier], data: Any, asked: CompareOptions, options: DataOptions
) -> Setup:
    renamed = {old.upper(): new for old, new in options.label_map.items()}
    cases = [
        Case(
            one.index,
            one.words,
            one.text,
            None,
            [tag[:2] + renamed.get(tag[2:], tag[2:]) for tag in one.tags],
        )
        for one in read_sentences(data, options)
    ]
    in_data = {kind for case in cases for _, _, kind in entities(case.expected)}
    target = asked.target and asked.target.upper()
    for model in (one for one in models if one.labels):
        types = sorted({kind for _, _, kind in entities(model.labels or ())})
        require_shared_types(model.name, types, in_data)
        if target not in (None, "O", *types):
            raise InputError(f"--target is '{target}'; choose from O, {', '.join(types[:20])}.")
    return Setup(EntityScoring(target), cases)


def _translation(
    models: Sequence[Classifier], data: Any, asked: CompareOptions, options: DataOptions
) -> Setup:
    first, second = map(unwrapped, models)
    if not (isinstance(first, Translator) and isinstance(second, Translator)):
        raise InputError("To compare translation, give two Hugging Face models with their weights.")
    rows, translating = read_translations(data, options), asked.only(TranslationOptions)
    cases = [
        Case(row.index, row.text, row.text, None, row.label) for row in rows if not row.problem
    ]
    if translating.prefix is None:
        references = [case.expected for case in cases if case.expected]
        translating = replace(translating, prefix=declared_prefix(first, translating, references))
    scoring = TranslationScoring(asked.target, translating)
    settings = vars(translating) | {"bleu_tokenizer": scoring.tokenizer}
    return Setup(scoring, cases, _skipped(rows), settings)


def _search(
    models: Sequence[Classifier], data: Any, asked: CompareOptions, options: DataOptions
) -> Setup:
    if models[0].reranks != models[1].reranks:
        raise InputError("Only one of the models is a reranker; give two of a kind.")
    if asked.target and models[0].documents and asked.target not in models[0].documents:
        raise InputError(f"--target is '{asked.target}'; give the id of a document in the corpus.")
    rows = read_queries(data, options, models[0].documents, models[0].reranks)
    cases = [
        Case(row.index, row.text, row.text, row.pair, row.label and json.loads(row.label))
        for row in rows
        if not row.problem
    ]
    return Setup(SearchScoring(asked.target, models[0].top_k), cases, _skipped(rows))


def _skipped(rows: Sequence[Row]) -> dict[int, str]:
    return {row.index: row.problem for row in rows if row.problem}
