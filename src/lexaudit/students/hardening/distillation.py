"""A stronger model, whose scores on the edited rows teach more than their labels do."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import accumulate
from random import Random

import numpy as np

from lexaudit.core.errors import InputError
from lexaudit.core.progress import say
from lexaudit.core.source import open_source
from lexaudit.data.labels import listed, match_labels
from lexaudit.data.rows import Row
from lexaudit.lexicon.vectors import WordVectors, load_vectors
from lexaudit.models.adapters.student.card import is_student
from lexaudit.models.adapters.student.classifier import Student
from lexaudit.models.classifier import Classifier, Input
from lexaudit.models.decision import SMALLEST, Floats
from lexaudit.models.load import has_files, load_classifier
from lexaudit.models.options import ModelOptions
from lexaudit.models.oracle import Oracle
from lexaudit.models.pretrained import read_object
from lexaudit.students.fit import fast_arithmetic
from lexaudit.students.hardening.answer_key import AnswerKey, answers_to, subject_of
from lexaudit.students.hardening.noise import Noise
from lexaudit.students.options import USUAL_ENCODER, HardenOptions, TrainOptions
from lexaudit.students.train import train_student

_WORDS_FOR_A_HEAD, _ROWS_COMPARED, _TEXTS_A_CALL = 300_000, 1000, 1024


@dataclass(frozen=True)
class StrongerModel:
    """A classifier whose scores are read in the order of the hardened model's outputs."""

    model: Classifier
    name: str
    key: AnswerKey
    encoder: str | None = None
    """Set if the classifier is a head that was fitted on this encoder."""

    @property
    def vectors(self) -> WordVectors:
        """Where the neighbours of words come from."""
        return load_vectors(self.encoder or USUAL_ENCODER)

    def scores(self, inputs: Sequence[Input], temperature: float = 1.0) -> Floats:
        outputs = self.key.outputs
        scores = np.full((len(inputs), len(outputs)), SMALLEST, np.float32)
        fitted = self.encoder and isinstance(self.model, Student) and self.model.network
        for start in range(0, len(inputs), _TEXTS_A_CALL):
            with fast_arithmetic(fitted) if fitted else nullcontext():
                oracle = Oracle(self.model, _TEXTS_A_CALL if fitted else 32)
                answers = answers_to(oracle, inputs[start : start + _TEXTS_A_CALL])
            given = [one.probabilities or {one.label: 1.0} for one in answers]
            places = self._places({name for one in given for name in one})
            for at, one in enumerate(given, start):
                scores[at, [places[name] for name in one]] += [*one.values()]
        soft, rest = (one.clip(0) ** (1 / temperature) for one in (scores, 1 - scores))
        return np.asarray(soft / (soft + rest if self.key.independent else soft.sum(1)[:, None]))

    def _places(self, names: set[str]) -> Mapping[str, int]:
        outputs = self.key.outputs
        try:
            found = match_labels([Row(0, "", one) for one in names], outputs, self.key.label_map)
        except InputError:
            found = {}
        declared = self.model.labels and not self.encoder
        if not found or (declared and len(set(found.values())) < len(outputs)):
            raise InputError(
                f"{self.name} has the classes {listed(sorted(names))}, and the model has "
                f"{listed(outputs)}; give --distil-from an encoder, or a classifier with the same."
            )
        return {name: outputs.index(own) for name, own in found.items()}


def stronger_model(
    original: Classifier,
    rows: Sequence[Row],
    key: AnswerKey,
    noise: Noise,
    options: HardenOptions,
    device: str | None,
) -> StrongerModel | None:
    """The one that the user names, or else the usual encoder if it does better on edited rows."""
    named = options.distil_from
    # The usual encoder reads one English text, and its head chooses one class.
    suits = not (original.flag_at or rows[0].pair or noise.kind == "other")
    if named == "none" or not (named or suits):
        return None
    if named and not _is_encoder(named):
        model = load_classifier(named, ModelOptions(device=device))
        stronger = StrongerModel(model, model.name, key)
    elif key.independent:
        raise InputError("An encoder cannot teach a multi-label model; distil from a classifier.")
    else:
        name = os.fspath(named or USUAL_ENCODER)
        try:
            stronger = StrongerModel(
                _with_a_head(name, rows, key, options, device), name, key, name
            )
        except InputError as error:
            if named:
                raise
            say(f"Not distilling from {name}: {error}")
            return None
    rows, random = rows[:_ROWS_COMPARED], Random(options.seed)
    inputs = [
        subject_of(row, options).input(noise.reworded(at, random)) for at, row in enumerate(rows)
    ]
    due = np.array([key.scores(row).argmax() for row in rows])
    theirs, own = (
        np.mean(one.scores(inputs).argmax(1) == due)
        for one in (stronger, StrongerModel(original, original.name, key))
    )
    is_used = named or theirs > own
    say(
        f"{'Distilling' if is_used else 'Not distilling'} from {stronger.name}, which has "
        f"{theirs:.1%} of reworded training rows right, where the model has {own:.1%}."
    )
    return stronger if is_used else None


def _with_a_head(
    encoder: str, rows: Sequence[Row], key: AnswerKey, options: HardenOptions, device: str | None
) -> Student:
    totals = accumulate(len(row.text.split()) for row in rows)
    labelled = [
        replace(row, label=key.outputs[key.scores(row).argmax()])
        for row, total in zip(rows, totals, strict=True)
        if total <= _WORDS_FOR_A_HEAD
    ]
    frozen = TrainOptions(mode="frozen", held_out=1e-9, seed=options.seed, device=device)
    return train_student(labelled, encoder, frozen)


def _is_encoder(model: object) -> bool:
    if not has_files(model) or is_student(source := open_source(str(model))):
        return False
    config = read_object(source, "config.json") if "config.json" in source.files else {}
    kinds = config.get("architectures") or ()
    return bool(config) and not any("ForSequenceClassification" in str(one) for one in kinds)
