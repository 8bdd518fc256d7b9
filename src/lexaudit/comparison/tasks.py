"""For each task, the rows, the two models and the scoring, checked against one another."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from typing import Any

from lexaudit.comparison.classification import ClassificationScoring
from lexaudit.comparison.entities import EntityScoring
from lexaudit.comparison.options import CompareOptions, TaskName, TranslationOptions
from lexaudit.comparison.scoring import Case, Scoring
from lexaudit.comparison.sides.classifier import CheckpointClassifier, StudentClassifier, side_of
from lexaudit.comparison.sides.side import Checkpoint, Side, open_checkpoint
from lexaudit.comparison.sides.tagger import Tagger
from lexaudit.comparison.sides.translator import Translator, declared_prefix
from lexaudit.comparison.translation import TranslationScoring
from lexaudit.core.errors import InputError
from lexaudit.data.entities import entities, read_sentences
from lexaudit.data.formats import Data, read_table
from lexaudit.data.labels import label_key, match_labels, match_target
from lexaudit.data.options import DataOptions
from lexaudit.data.read import TEXT_NAMES, read_rows
from lexaudit.data.rows import Row
from lexaudit.data.translation import read_translations
from lexaudit.models.load import load_classifier
from lexaudit.models.options import ModelOptions


@dataclass(frozen=True)
class Setup:
    scoring: Scoring
    sides: Sequence[Side]
    cases: list[Case]
    skipped: dict[int, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)


def set_up(
    models: Sequence[Any],
    data: Data,
    options: CompareOptions,
    reading: DataOptions,
    running: ModelOptions,
    cleanup: ExitStack,
) -> Setup:
    opened = list(map(open_checkpoint, models))
    checkpoints = [checkpoint for checkpoint in opened if checkpoint]
    task, asked = options.task or task_of(opened[0]), (data, reading, options.target)
    if task == "classification":
        models = [checkpoint or model for checkpoint, model in zip(opened, models, strict=True)]
        return classification(models, *asked, options.skip_labels, running, cleanup)
    if len(checkpoints) < 2:
        raise InputError(f"To compare {task}, give two Hugging Face models with their weights.")
    if task == "entities":
        return tagging(checkpoints, *asked, running)
    return translation(checkpoints, *asked, options.only(TranslationOptions), running.device)


def task_of(checkpoint: Checkpoint | None) -> TaskName:
    if checkpoint is None:
        return "classification"
    config = checkpoint.config
    kinds = [*(config.architectures or ()), type(checkpoint.model).__name__]
    if any(kind.endswith("ForTokenClassification") for kind in kinds):
        return "entities"
    classifies = any(kind.endswith("ForSequenceClassification") for kind in kinds)
    return "translation" if config.is_encoder_decoder and not classifies else "classification"


def classification(
    models: Sequence[Any],
    data: Data,
    options: DataOptions,
    target: str | None,
    skip_labels: Sequence[str],
    model_options: ModelOptions,
    cleanup: ExitStack,
) -> Setup:
    """Each of `models` is a Checkpoint, or whatever else `load_classifier` takes."""
    sides = [
        CheckpointClassifier(model, model_options)
        if isinstance(model, Checkpoint)
        else side_of(cleanup.enter_context(closing(load_classifier(model, model_options))))
        for model in models
    ]
    declared = [side.labels for side in sides if side.labels]
    if len({frozenset(map(label_key, labels)) for labels in declared}) > 1:
        raise InputError(
            f"The models name their classes differently ({', '.join(declared[0][:8])}, and "
            f"{', '.join(declared[-1][:8])}); give the names for both, in order, with --labels."
        )
    labels = declared[0] if declared else ()
    left_out = set(map(label_key, skip_labels))
    if not any(isinstance(one, StudentClassifier) and not one.student.card.pairs for one in sides):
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
    if target is not None and labels:
        target = match_target(target, labels, options.label_map)
    cases = [
        Case(
            row.index,
            row.text if row.pair is None else (row.text, row.pair),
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
    return Setup(scoring, sides, cases, _skipped(rows))


def _with_aspect(data: Data, options: DataOptions) -> DataOptions:
    """A column called `aspect` is the second text: without it, one sentence has several labels."""
    if options.pair_column or not isinstance(data, str | os.PathLike | list):
        return options
    if isinstance(data, list) and all(isinstance(row, Row) for row in data):
        return options
    column = read_table(data, options, [*TEXT_NAMES, "aspect"]).find(["aspect"])
    taken = column in (options.text_column, options.label_column)
    return options if taken else replace(options, pair_column=column)


def tagging(
    checkpoints: Sequence[Checkpoint],
    data: Data,
    options: DataOptions,
    target: str | None,
    model_options: ModelOptions,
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
    sides = [Tagger(one, model_options.labels, model_options.device) for one in checkpoints]
    target = target and target.upper()
    for side in sides:
        types = sorted({kind for _, _, kind in entities(side.labels)})
        if in_data and in_data.isdisjoint(types):
            raise InputError(
                f"{side.name} tags {', '.join(types[:8])}, and the data "
                f"{', '.join(sorted(in_data)[:8])}; match them with --label-map or --labels."
            )
        if target not in (None, "O", *types):
            raise InputError(f"--target is '{target}'; choose from O, {', '.join(types[:20])}.")
    return Setup(EntityScoring(target), sides, cases)


def translation(
    checkpoints: Sequence[Checkpoint],
    data: Data,
    options: DataOptions,
    target: str | None,
    translating: TranslationOptions,
    device: str | None,
) -> Setup:
    rows = read_translations(data, options)
    cases = [
        Case(row.index, row.text, row.text, None, row.label) for row in rows if not row.problem
    ]
    if translating.prefix is None:
        references = [case.expected for case in cases if case.expected]
        translating = replace(
            translating, prefix=declared_prefix(checkpoints[0], translating, references)
        )
    sides = [Translator(checkpoint, translating, device) for checkpoint in checkpoints]
    scoring = TranslationScoring(target, translating.target_language)
    settings = vars(translating) | {"bleu_tokenizer": scoring.tokenizer}
    return Setup(scoring, sides, cases, _skipped(rows), settings)


def _skipped(rows: Sequence[Row]) -> dict[int, str]:
    return {row.index: row.problem for row in rows if row.problem}
