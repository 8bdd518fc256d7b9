"""What a `transformers` configuration says of a model's outputs, before any weight is fetched."""

import re
from collections.abc import Sequence

from lexaudit.core.errors import InputError
from lexaudit.core.source import Source
from lexaudit.models.options import ModelOptions
from lexaudit.models.pretrained import read_object

_OTHER_HEAD = re.compile(
    r"(LM|LMHeadModel|For(TokenClassification|QuestionAnswering|ConditionalGeneration|PreTraining))$"
)


def check_config(source: Source, options: ModelOptions) -> None:
    """Refuse a model that its config.json shows to be of no use. The loader judges the rest."""
    config = read_object(source, "config.json")
    kinds, names = config.get("architectures"), config.get("id2label")
    if kinds and isinstance(kinds, list) and all(_OTHER_HEAD.search(str(one)) for one in kinds):
        raise InputError(
            f"{source.name} is not trained for this task (it is a {str(kinds[0])[:60]}); give a "
            "model that was fine-tuned to classify texts, or a chat model's URL with --prompt."
        )
    labels = list(map(str, names.values())) if isinstance(names, dict) else []
    is_multi_label(source.name, labels, config.get("problem_type"), options)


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
            "flags a text, as in --flag-at 0.5."
        )
    return len(labels) == 1 or (declared if options.multi_label is None else options.multi_label)
