"""A `transformers` pipeline, which classifies by its own arguments and code."""

from copy import copy
from dataclasses import replace
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.models.adapters.function import FunctionClassifier
from lexaudit.models.adapters.heads import is_multi_label
from lexaudit.models.adapters.huggingface import can_pad, labels_of
from lexaudit.models.classifier import Classifier
from lexaudit.models.options import ModelOptions


def is_pipeline(model: Any) -> bool:
    return _is_a(model, "Pipeline")


def equivalent_parts(pipeline: Any) -> tuple[Any, Any] | None:
    """A model and a tokenizer that answer as the pipeline does, if there are such.

    Those can be batched, trained further and asked which part of a text they read.
    """
    model, tokenizer = pipeline.model, pipeline.tokenizer
    if not _is_stock(pipeline, "TextClassificationPipeline") or _overrides_scoring(pipeline):
        return None
    given = dict(pipeline._preprocess_params)
    cut, limit, padding = (given.pop(key, None) for key in ("truncation", "max_length", "padding"))
    masked = "attention_mask" in tokenizer.model_input_names and can_pad(model, tokenizer)
    padding_counts = padding == "max_length" and not (masked and tokenizer.padding_side == "right")
    if given or padding_counts or cut not in (None, False, True, "longest_first"):
        return None
    # A tokenizer takes `max_length` with no word on padding or truncation as a place to cut.
    if limit is not None and (cut or (cut is None and not padding)):
        tokenizer = copy(tokenizer)
        tokenizer.model_max_length = limit
    return model, tokenizer


def call_as_given(pipeline: Any, name: str, options: ModelOptions) -> Classifier:
    """A model that runs the pipeline itself."""
    if _is_a(pipeline, "TokenClassificationPipeline"):
        return FunctionClassifier(pipeline, replace(options, task="entities"), name)
    if _scoring(pipeline) == "sigmoid" or pipeline._postprocess_params.get("multi_label"):
        options = replace(options, multi_label=True)
    if _is_a(pipeline, "ZeroShotClassificationPipeline"):
        return _zero_shot(pipeline, name, options)
    # A subclass may have classes, arguments and answers of its own.
    stock = _is_stock(pipeline, "TextClassificationPipeline")
    all_scores: dict[str, Any] = {}
    if stock:
        labels = labels_of(pipeline.model)
        if _scoring(pipeline) == "softmax":
            options = replace(options, multi_label=False)
        alone = is_multi_label(name, labels, pipeline.model.config.problem_type, options)
        all_scores = {"top_k": None, "function_to_apply": "sigmoid" if alone else "softmax"}
        options = replace(options, labels=labels if labels[1:] else None, logits=False)
        options = replace(options, multi_label=alone)

    def predict(inputs: list[Any]) -> Any:
        items = [
            item if isinstance(item, str) else {"text": item[0], "text_pair": item[1]}
            for item in inputs
        ]
        return pipeline(items, **all_scores)

    return FunctionClassifier(predict, options, name)


def _zero_shot(pipeline: Any, name: str, options: ModelOptions) -> Classifier:
    labels = tuple(pipeline._preprocess_params.get("candidate_labels") or ())
    if not 2 <= len(set(labels)) == len(labels):
        raise InputError(
            f"The zero-shot pipeline of {name} needs two or more different labels to choose from; "
            'make it with pipeline("zero-shot-classification", ..., candidate_labels=[...]).'
        )

    def predict(texts: list[Any]) -> Any:
        if not all(isinstance(text, str) for text in texts):
            raise InputError("A zero-shot pipeline reads one text a row; name one column.")
        return [
            dict(zip(one["labels"], one["scores"], strict=True)) for one in map(pipeline, texts)
        ]

    return FunctionClassifier(predict, replace(options, labels=labels, logits=False), name)


def _overrides_scoring(pipeline: Any) -> bool:
    declared = pipeline.model.config.problem_type == "multi_label_classification"
    return bool(_scoring(pipeline) == ("softmax" if declared else "sigmoid"))


def _scoring(pipeline: Any) -> Any:
    function = pipeline._postprocess_params.get("function_to_apply")
    return getattr(function, "value", function)


def _is_a(model: Any, name: str) -> bool:
    return any(_is_named(kind, name) for kind in type(model).__mro__)


def _is_stock(model: Any, name: str) -> bool:
    return _is_named(type(model), name)


def _is_named(kind: type, name: str) -> bool:
    # By name, so that a model of another kind costs no import of transformers.
    return kind.__name__ == name and kind.__module__.startswith("transformers.")
