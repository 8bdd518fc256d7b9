"""What a `transformers` configuration says of a model's outputs, before any weight is fetched."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.core.source import Source
from lexaudit.models.options import ModelOptions, TaskName
from lexaudit.models.pretrained import model_config, refuse_parts_of_models

_TAGGER = re.compile(r"ForTokenClassification$")
_CLASSIFIER = re.compile(r"ForSequenceClassification$")
_OTHER_HEADS = {
    r"ForQuestionAnswering$": "picks answers out of a passage",
    r"(ForMaskedLM|ForPreTraining)$": "fills in masked words",
    r"(LM|LMHeadModel|ForConditionalGeneration)$": "writes text",
}
WRITER = "a model that writes text; `lexaudit compare` takes translators"
_RERANKER_KEYS = {"sbert_ce_default_activation_function", "sentence_transformers"}


def task_of(
    kinds: Sequence[str], config: Mapping[str, Any], options: ModelOptions, embeds: bool = False
) -> TaskName:
    """From the names of a model's classes. `embeds` if it has sentence-transformers' files."""
    if options.task:
        return options.task
    if any(map(_TAGGER.search, kinds)):
        return "entities"
    if any(map(_CLASSIFIER.search, kinds)):
        reranks = not _RERANKER_KEYS.isdisjoint(config) and len(config.get("id2label") or ()) == 1
        usual: TaskName = "search" if reranks and not options.thresholds else "classification"
        return options.asked_task or usual
    if embeds or options.asked_task:
        return "search"
    return "translation" if config.get("is_encoder_decoder") else "classification"


def is_classifier(kinds: Sequence[str]) -> bool:
    return any(map(_CLASSIFIER.search, kinds))


def architectures(config: Mapping[str, Any]) -> list[str]:
    kinds = config.get("architectures")
    return list(map(str, kinds)) if isinstance(kinds, list) else []


def check_config(source: Source, options: ModelOptions, attacking: bool = False) -> None:
    """Refuse a model that its config.json shows to be of no use. The loader judges the rest."""
    refuse_parts_of_models(source)
    config = model_config(source)
    kinds, names = architectures(config), config.get("id2label")
    task = task_of(kinds, config, options, "modules.json" in source.files)
    if task == "search" and options.corpus is None and not is_classifier(kinds):
        raise no_corpus(source.name)
    if task == "translation" and attacking:
        raise other_kind(source.name, WRITER)
    if task == "classification":
        for ending, does in _OTHER_HEADS.items():
            if kinds and all(re.search(ending, one) for one in kinds):
                raise other_kind(source.name, f"a {kinds[0][:60]}, which {does}")
        labels = list(map(str, names.values())) if isinstance(names, dict) else []
        is_multi_label(source.name, labels, config.get("problem_type"), options)


def other_kind(name: str, what: str) -> InputError:
    return InputError(
        f"{name} is not trained for this task (it is {what}); give a text classifier, an entity "
        "tagger or a search model, a file.py:function that returns its decision as a label, or a "
        "chat model's URL with --prompt."
    )


def no_corpus(name: str) -> InputError:
    return InputError(
        f"{name} turns texts into vectors, and decides nothing alone. To test it as a search "
        "model, give its documents with --corpus FILE. If a classifier sits on its vectors, as in "
        "SetFit, give a file.py:function that returns the classes."
    )


def is_multi_label(
    name: str, labels: Sequence[str], problem_type: str | None, options: ModelOptions
) -> bool:
    """Whether each logit is read on its own. Outputs that make no decision are refused."""
    if problem_type == "regression" or len(set(labels)) < len(labels):
        raise InputError(
            f"{name} does not choose one of two or more distinct classes, or score them from 0 "
            "to 1; wrap it in a file.py:function that does."
        )
    declared = problem_type == "multi_label_classification"
    if len(labels) == 1 and not (declared or options.thresholds):
        raise InputError(
            f"{name} has one logit, and so does not choose a class; give the score at which it "
            "flags a text, as in --flag-at 0.5, or --top-k if it ranks documents."
        )
    return len(labels) == 1 or (declared if options.multi_label is None else options.multi_label)
