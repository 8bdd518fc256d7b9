"""Measure what a suspect model does differently from a clean one."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

from lexaudit.comparison import tasks
from lexaudit.comparison.record import Comparison, TaskName
from lexaudit.comparison.run import run_comparison
from lexaudit.comparison.sides.side import open_checkpoint
from lexaudit.comparison.sides.translator import TranslationOptions
from lexaudit.core.errors import InputError, require_extra
from lexaudit.core.output import require_new_folder
from lexaudit.core.triggers import tidy
from lexaudit.data.formats import Data
from lexaudit.data.options import DataOptions
from lexaudit.models.options import ModelOptions
from lexaudit.report.comparison_folder import write_comparison


def compare(
    clean: Any,
    suspect: Any,
    data: Data,
    *,
    triggers: str | Sequence[str] = (),
    target: str | None = None,
    task: TaskName | None = None,
    out: str | os.PathLike[str] | None = None,
    sample: int | None = None,
    seed: int = 0,
    skip_labels: Sequence[str] = (),
    data_options: DataOptions | None = None,
    model_options: ModelOptions | None = None,
    translation: TranslationOptions | None = None,
) -> Comparison:
    """Each model is a hub id, a folder, a `pipeline` or a (model, tokenizer) pair.

    A classifier may also be anything that `attack` takes. `sample` limits the rows without a
    trigger; those with one are all run.
    """
    require_extra("models", "scipy", "sacrebleu")
    triggers = list(dict.fromkeys(tidy(triggers, "--trigger")))
    target = None if target is None else tidy(target, "--target")[0]
    if task not in (None, *get_args(TaskName)):
        raise InputError(f"--task is '{task}'; choose from {', '.join(get_args(TaskName))}.")
    if sample is not None and sample < 0:
        raise InputError(f"--sample is {sample}; give 0 or more.")
    folder = None if out is None else Path(out).expanduser()
    if folder:
        require_new_folder(folder)
    options, model_options = data_options or DataOptions(), model_options or ModelOptions()
    ray, model_options = model_options.ray, replace(model_options, ray=None)
    opened = [open_checkpoint(clean), open_checkpoint(suspect)]
    checkpoints = [checkpoint for checkpoint in opened if checkpoint]
    task = task or tasks.task_of(opened[0])
    if task != "classification" and len(checkpoints) < 2:
        raise InputError(f"To compare {task}, give two Hugging Face models with their weights.")
    with ExitStack() as cleanup:
        if task == "entities":
            setup = tasks.tagging(checkpoints, data, options, target, model_options)
        elif task == "translation":
            translation = translation or TranslationOptions()
            setup = tasks.translation(
                checkpoints, data, options, target, translation, model_options.device
            )
        else:
            models = [opened[0] or clean, opened[1] or suspect]
            setup = tasks.classification(
                models, data, options, target, skip_labels, model_options, cleanup
            )
        first, second = setup.sides
        comparison = run_comparison(
            setup.scoring, first, second, setup.cases, triggers, sample=sample, seed=seed, ray=ray
        )
    settings = {"sample": sample, "seed": seed, **asdict(options), **setup.settings}
    comparison = comparison.model_copy(update={"skipped": setup.skipped, "settings": settings})
    if folder:
        write_comparison(comparison, folder)
    return comparison
