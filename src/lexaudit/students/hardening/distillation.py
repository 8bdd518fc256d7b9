"""A stronger model, whose answers on edited rows teach more than the rows' labels do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from lexaudit.core.errors import InputError
from lexaudit.core.progress import say
from lexaudit.core.rates import Rate
from lexaudit.core.source import open_source
from lexaudit.data.labels import listed, match_labels
from lexaudit.data.rows import Row
from lexaudit.lexicon.vectors import WordVectors, load_vectors
from lexaudit.models.adapters.student.card import is_student
from lexaudit.models.classifier import Classifier, Input
from lexaudit.models.decision import SMALLEST, Floats
from lexaudit.models.load import has_files, load_classifier
from lexaudit.models.options import ModelOptions
from lexaudit.models.oracle import Oracle
from lexaudit.models.pretrained import read_object
from lexaudit.students.hardening.answer_key import AnswerKey, answers_to
from lexaudit.students.hardening.encoder_head import EncoderHead
from lexaudit.students.options import USUAL_ENCODER

TEMPERATURE = 2.0
"""Both models' logits are divided by it, so that the runners-up teach too."""
_ROWS_TRIED, _TEXTS_A_CALL = 1000, 1024
_MOST_SHORTFALL = 0.02


@dataclass(frozen=True)
class Taught:
    """What to give for each text: scores in the order of the hardened model's, and a vector."""

    scores: Floats
    vectors: Floats
    """They have no columns, unless an encoder teaches."""

    @classmethod
    def of(cls, scores: Floats) -> "Taught":
        return cls(scores, np.zeros((len(scores), 0), np.float32))


class StrongerModel(ABC):
    name: str
    yields_to_labels = False
    """Whether a row that it has wrong is taught by its label alone."""

    @property
    def words(self) -> WordVectors:
        """Where the neighbours of words come from."""
        return load_vectors(USUAL_ENCODER)

    @abstractmethod
    def teach(self, inputs: Sequence[Input]) -> Taught: ...

    def close(self) -> None:  # noqa: B027
        """Release a connection or a process, if it holds one."""


class _Encoder(StrongerModel):
    yields_to_labels = True

    def __init__(self, name: str, head: EncoderHead) -> None:
        self.name, self._head = name, head

    @property
    def words(self) -> WordVectors:
        return load_vectors(self.name)

    def teach(self, inputs: Sequence[Input]) -> Taught:
        logits, vectors = self._head.read(inputs)
        return Taught(softmax(logits / TEMPERATURE, axis=1), vectors)


class _Classifier(StrongerModel):
    def __init__(self, model: Classifier, key: AnswerKey) -> None:
        self.name, self._model, self._key = model.name, model, key

    def teach(self, inputs: Sequence[Input]) -> Taught:
        scores = np.full((len(inputs), len(self._key.outputs)), SMALLEST, np.float32)
        for start in range(0, len(inputs), _TEXTS_A_CALL):
            answers = answers_to(Oracle(self._model, 32), inputs[start : start + _TEXTS_A_CALL])
            given = [one.probabilities or {one.label: 1.0} for one in answers]
            places = self._places({name for one in given for name in one})
            for at, one in enumerate(given, start):
                scores[at, [places[name] for name in one]] += [*one.values()]
        soft, rest = (one.clip(0) ** (1 / TEMPERATURE) for one in (scores, 1 - scores))
        return Taught.of(soft / (soft + rest if self._key.independent else soft.sum(1)[:, None]))

    def close(self) -> None:
        self._model.close()

    def _places(self, names: set[str]) -> Mapping[str, int]:
        outputs, label_map = self._key.outputs, self._key.label_map
        try:
            found = match_labels([Row(0, "", one) for one in names], outputs, label_map)
        except InputError:
            found = {}
        if not found or (self._model.labels and len(set(found.values())) < len(outputs)):
            raise InputError(
                f"{self.name} has the classes {listed(sorted(names))}, and the model has "
                f"{listed(outputs)}; give --distil-from an encoder, or a classifier with the "
                "model's classes."
            )
        return {name: outputs.index(own) for name, own in found.items()}


def named_model(
    name: object, inputs: Sequence[Input], scores: Floats, key: AnswerKey, device: str | None
) -> StrongerModel:
    """The one in `--distil-from`. `scores` holds the right scores of each training input."""
    stronger: StrongerModel
    if not _is_encoder(name):
        stronger = _Classifier(load_classifier(name, ModelOptions(device=device)), key)
        stronger.teach(inputs[:_ROWS_TRIED])  # To refuse now a model with other classes.
    elif key.independent:
        raise InputError("An encoder cannot teach a multi-label model; distil from a classifier.")
    else:
        stronger = _Encoder(str(name), EncoderHead(str(name), inputs, scores, device))
    say(f"Distilling from {stronger.name}.")
    return stronger


def usual_encoder(
    inputs: Sequence[Input], scores: Floats, to_match: Rate, device: str | None
) -> StrongerModel | None:
    """Unless it is less accurate than the model. As its equal, it still knows far more words."""
    try:
        head = EncoderHead(USUAL_ENCODER, inputs, scores, device)
    except InputError as error:
        say(f"Not distilling from {USUAL_ENCODER}: {error}")
        return None
    own = to_match.value or 0
    is_used = head.accuracy >= max(to_match.low or 0, own - _MOST_SHORTFALL)
    advice = " If it was trained on those, give --test-data or --distil-from." * (not is_used)
    say(
        f"{'Distilling' if is_used else 'Not distilling'} from {USUAL_ENCODER}, which has an "
        f"accuracy of {head.accuracy:.1%}, where the model has {own:.1%} on the test rows.{advice}"
    )
    return _Encoder(USUAL_ENCODER, head) if is_used else None


def _is_encoder(model: object) -> bool:
    if not has_files(model) or is_student(source := open_source(str(model))):
        return False
    config = read_object(source, "config.json") if "config.json" in source.files else {}
    kinds = config.get("architectures") or ()
    return bool(config) and not any("ForSequenceClassification" in str(one) for one in kinds)
