"""The models that can be trained further, behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.models.adapters.huggingface import (
    HuggingFaceClassifier,
    can_pad,
    collate,
    token_limit,
)
from lexaudit.models.adapters.student.card import HeldOut
from lexaudit.models.adapters.student.classifier import Student
from lexaudit.models.classifier import Classifier, Input
from lexaudit.students.fit import ENCODER_RATE, ENCODER_TOKENS_A_PASS, fit
from lexaudit.students.train import fit_student


class Trainee(ABC):
    """A copy of a model, so that the caller's own stays as it was."""

    learning_rate: float

    @abstractmethod
    def fit(
        self, inputs: Sequence[Input], targets: Sequence[int], rate: float, epochs: int, seed: int
    ) -> None: ...

    @abstractmethod
    def save(self, folder: Path, attack: str, held_out: HeldOut) -> None: ...


def trainee_of(model: Classifier) -> Trainee:
    if model.flag_at:
        raise InputError(
            f"{model.name} is multi-label, and harden trains only a model that chooses one class; "
            "train it on the flips in an attack's examples.jsonl yourself."
        )
    if isinstance(model, Student):
        return _StudentTrainee(model)
    if isinstance(model, HuggingFaceClassifier):
        return _HuggingFaceTrainee(model)
    raise InputError(
        f"{model.name} has no weights that lexaudit can train; give a student from "
        "`lexaudit train` or a Hugging Face classifier in PyTorch form."
    )


class _StudentTrainee(Trainee):
    def __init__(self, student: Student) -> None:
        self._network, self._card = deepcopy(student.network), student.card
        self.learning_rate = student.card.learning_rate

    def fit(
        self, inputs: Sequence[Input], targets: Sequence[int], rate: float, epochs: int, seed: int
    ) -> None:
        sequences = self._network.tokenize(inputs)
        fit_student(self._network, sequences, targets, rate, epochs, seed)

    def save(self, folder: Path, attack: str, held_out: HeldOut) -> None:
        card = self._card
        changes = {
            "accuracy": None,
            "hardened_against": (*card.hardened_against, attack),
            "held_out": min(card.held_out, held_out, key=lambda rule: rule.cut),
        }
        Student(self._network, card.model_copy(update=changes)).save(folder)


class _HuggingFaceTrainee(Trainee):
    learning_rate = ENCODER_RATE

    def __init__(self, classifier: HuggingFaceClassifier) -> None:
        # Steps of this size vanish in half precision.
        self._dtype = classifier.model.dtype
        self._model = deepcopy(classifier.model).float().requires_grad_()
        self._tokenizer = classifier.tokenizer

    def fit(
        self, inputs: Sequence[Input], targets: Sequence[int], rate: float, epochs: int, seed: int
    ) -> None:
        model, tokenizer = self._model, self._tokenizer
        limit = token_limit(model, tokenizer)
        encoded = [
            tokenizer(
                *([item] if isinstance(item, str) else item), truncation=True, max_length=limit
            )
            for item in inputs
        ]

        def logits_of(rows: list[int]) -> Any:
            return model(**collate(model, tokenizer, [encoded[row] for row in rows])).logits

        fit(
            model,
            logits_of,
            [len(item["input_ids"]) for item in encoded],
            targets,
            learning_rate=rate,
            epochs=epochs,
            seed=seed,
            tokens_a_pass=ENCODER_TOKENS_A_PASS if can_pad(model, tokenizer) else 1,
        )

    def save(self, folder: Path, attack: str, held_out: HeldOut) -> None:
        self._model.to(self._dtype).save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
