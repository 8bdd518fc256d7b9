"""`lexaudit.attack`."""

from typing import Any

from lexaudit.api.evaluation import Destination, Out, Request, evaluate
from lexaudit.core.report import Report


def attack(
    model: Any,
    data: Any,
    *,
    out: Out | Destination = None,
    max_flip_rate: float | None = None,
    **options: Any,
) -> Report:
    """Measure how cheaply the model's decisions flip under edits that keep the meaning.

    `model` is anything that the command line takes, or a function, a scikit-learn pipeline or a
    `transformers` pipeline. `data` is a path, or a list of texts, (text, label) pairs or
    dictionaries. `options` are the fields of AttackOptions, DataOptions and ModelOptions. With
    `out`, the report is also written there and an interrupted run resumes.
    """
    return evaluate("attack", model, data, Request.of(out, max_flip_rate, options))
