"""Edited copies of the rows in a file, for a model that only its owner can train."""

import json
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.output import write_whole
from lexaudit.core.progress import progress
from lexaudit.data.labels import listed, match_labels
from lexaudit.data.rows import Row
from lexaudit.models.classifier import Classifier
from lexaudit.models.flags import flag_decision
from lexaudit.models.oracle import Oracle
from lexaudit.students.hardening.found import Attack, found_flips
from lexaudit.students.hardening.lessons import answers_on, subject_of
from lexaudit.students.hardening.record import Augmentation
from lexaudit.students.hardening.trained_on import row_line
from lexaudit.students.hardening.variation import Variation
from lexaudit.students.options import HardenOptions


def augment(
    model: Classifier,
    rows: Sequence[Row],
    out: Path,
    options: HardenOptions,
    label_map: Mapping[str, str],
    attack: Attack,
) -> Augmentation:
    """Each row, and then its distinct edits with the same label."""
    labels = _labels(model, rows, options, label_map)
    subjects = [subject_of(row, options) for row in rows]
    edits: dict[int, list[str]] = {row.index: [] for row in rows}
    for index, text in found_flips(rows, options, attack, None):
        edits[index].append(text)
    variation = Variation([one.text for one in subjects], options)
    random, lines = np.random.default_rng(options.seed), []
    with progress("Editing", len(rows)) as advance:
        for at, one in enumerate(subjects):
            drawn = (variation.draw(at, random) for _ in range(options.copies))
            lines += [
                row_line(one.index, one.input(text), labels[one.index], edited=text != one.text)
                for text in dict.fromkeys([one.text, *edits[one.index], *drawn])
            ]
            advance(1)
    if len(lines) == len(rows):
        raise IncompleteError(
            "No row offers an edit, so nothing was written. Word edits need unprotected English "
            "text; --method characters edits any language."
        )
    write_whole(out, "".join(lines))
    return Augmentation(
        model=model.name,
        method=", ".join(options.methods),
        rows=len(rows),
        edited_rows=len(lines) - len(rows),
        own_answers=sum(row.label is None for row in rows),
    )


def _labels(
    model: Classifier, rows: Sequence[Row], options: HardenOptions, label_map: Mapping[str, str]
) -> dict[int, Any]:
    """By row index, as the data spells them. Only rows with no label cost a query."""
    labels = {row.index: _as_given(row.label, model) for row in rows if row.label is not None}
    if not (bare := [row for row in rows if row.label is None]):
        return labels
    oracle = Oracle(model, options.batch_size)
    answers = answers_on(oracle, bare, options)
    if model.flag_at:
        oracle.decide_by(flag_decision(model, [*answers.values()]))
        return labels | {at: one.flags for at, one in answers_on(oracle, bare, options).items()}
    spelling = _spellings(model, rows, {one.label for one in answers.values()}, label_map)
    return labels | {at: spelling.get(one.label, one.label) for at, one in answers.items()}


def _spellings(
    model: Classifier, rows: Sequence[Row], answered: Set[str], label_map: Mapping[str, str]
) -> dict[str, str]:
    """How the data spells the model's classes."""
    if model.labels:
        return {name: own for own, name in match_labels(rows, model.labels, label_map).items()}
    # Such a model may have classes that it gave for none of these rows.
    given = [*{row.label: None for row in rows if row.label}]
    backwards = {name: own for own, name in label_map.items()}
    try:
        answers = [Row(0, "", name) for name in answered] if given else []
        return match_labels(answers, given, backwards)
    except InputError:
        raise InputError(
            f"The model's answers ({listed(sorted(answered))}) are not all labels of the data "
            f"({listed(given)}); pair them with --label-map 'DATA=MODEL'."
        ) from None


def _as_given(label: str, model: Classifier) -> Any:
    """The reader holds a list of flags, or a mark for each, as JSON text."""
    with suppress(ValueError):
        if model.flag_at and label.startswith(("[", "{")):
            return json.loads(label)
    return label
