"""The models that can be trained further, behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence, Sized
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch

from lexaudit.models.adapters.adjusted import Proxy
from lexaudit.models.adapters.huggingface import (
    HuggingFaceClassifier,
    can_pad,
    collate,
    token_limit,
)
from lexaudit.models.adapters.student.card import HeldOut
from lexaudit.models.adapters.student.classifier import Student
from lexaudit.models.adapters.student.networks import SentenceNetwork
from lexaudit.models.classifier import Classifier, Input
from lexaudit.models.helpers.sentence_encoder import pad
from lexaudit.students.fit import ENCODER_TOKENS_A_PASS, LSTM_TOKENS_A_PASS
from lexaudit.students.hardening.tying import tie

_LSTM_RATE = 1e-3
_BASE_WIDTH, _BASE_RATE = 768, 3e-5


class Trainee(ABC):
    """A copy of a model, so that the caller's own stays as it was."""

    network: torch.nn.Module
    learning_rate: float
    tokens_a_pass: int
    noise = 0.0
    """Added to an edited text's word vectors, as a share of their size."""
    word_table: Any

    def tie(self, synonyms: Iterable[tuple[str, str, float]]) -> None:  # noqa: B027
        """A head start, for a model that has one vector a word."""

    def _take_encoder(self, encoder: Any) -> None:
        self.word_table, width = encoder.get_input_embeddings(), encoder.config.hidden_size
        # Apple's GPUs lack the sparse optimiser.
        self.word_table.sparse = self.word_table.weight.device.type != "mps"
        self.learning_rate = float(_BASE_RATE * (_BASE_WIDTH / width) ** 1.5)
        # A narrow encoder trains fast and long, and without noise learns its rows by heart.
        self.noise = max(0.0, 1 - width / _BASE_WIDTH)

    @abstractmethod
    def encode(self, inputs: Sequence[Input]) -> Sequence[Any]: ...

    def length(self, encoded: Sized) -> int:
        return len(encoded)

    @abstractmethod
    def logits(self, encoded: Sequence[Any]) -> Any: ...

    @abstractmethod
    def save(self, folder: Path, attack: str, held_out: HeldOut) -> None: ...


def unwrapped(model: Classifier) -> Classifier:
    """Without the user's names and thresholds, which leave its scores in their order."""
    return unwrapped(model.inner) if isinstance(model, Proxy) else model


def can_train(model: Classifier) -> bool:
    return isinstance(unwrapped(model), Student | HuggingFaceClassifier)


def trainee_of(model: Classifier) -> Trainee:
    model = unwrapped(model)
    if isinstance(model, Student):
        return _StudentTrainee(model)
    assert isinstance(model, HuggingFaceClassifier)
    return _HuggingFaceTrainee(model)


class _StudentTrainee(Trainee):
    def __init__(self, student: Student) -> None:
        self._card = student.card
        self.network = self._network = deepcopy(student.network).requires_grad_()
        self.learning_rate, self.tokens_a_pass = _LSTM_RATE, LSTM_TOKENS_A_PASS
        if isinstance(self._network, SentenceNetwork):
            self._take_encoder(self._network.encoder.model)
            self.tokens_a_pass = ENCODER_TOKENS_A_PASS
        else:
            self.word_table = self._network.word_embeddings

    def tie(self, synonyms: Iterable[tuple[str, str, float]]) -> None:
        if not isinstance(self._network, SentenceNetwork):
            ids = self._network.tokenizer.get_vocab()
            known = ((ids[a], ids[b], chance) for a, b, chance in synonyms if a in ids and b in ids)
            tie(self.word_table.weight, known)

    def encode(self, inputs: Sequence[Input]) -> Sequence[Any]:
        return list(self._network.tokenize(inputs))

    def logits(self, encoded: Sequence[Any]) -> Any:
        return self._network(*pad(encoded, self._network.head.weight.device))

    def save(self, folder: Path, attack: str, held_out: HeldOut) -> None:
        card = self._card
        changes = {
            "mode": "fine-tune",
            "accuracy": None,
            "hardened_against": (*card.hardened_against, attack),
            "held_out": min(card.held_out, held_out, key=lambda rule: rule.cut),
        }
        Student(self._network, card.model_copy(update=changes)).save(folder)


class _HuggingFaceTrainee(Trainee):
    def __init__(self, classifier: HuggingFaceClassifier) -> None:
        # Steps of this size vanish in half precision.
        self._dtype = classifier.model.dtype
        self.network = self._model = deepcopy(classifier.model).float().requires_grad_()
        self._tokenizer = classifier.tokenizer
        self._limit = token_limit(self._model, self._tokenizer)
        self._take_encoder(self._model)
        self.tokens_a_pass = ENCODER_TOKENS_A_PASS if can_pad(self._model, self._tokenizer) else 1

    def encode(self, inputs: Sequence[Input]) -> Sequence[Any]:
        texts = ([item] if isinstance(item, str) else item for item in inputs)
        return [self._tokenizer(*one, truncation=True, max_length=self._limit) for one in texts]

    def length(self, encoded: Any) -> int:
        return len(encoded["input_ids"])

    def logits(self, encoded: Sequence[Any]) -> Any:
        return self._model(**collate(self._model, self._tokenizer, list(encoded))).logits

    def save(self, folder: Path, attack: str, held_out: HeldOut) -> None:
        self._model.to(self._dtype).save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
