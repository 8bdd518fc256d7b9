"""The models that can be trained further, behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence, Sized
from contextlib import ExitStack
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.core.errors import InputError, first_line
from lexaudit.models.adapters.adjusted import unwrapped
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
from lexaudit.models.loaded import LoadedModel
from lexaudit.students.fit import ENCODER_TOKENS_A_PASS, LSTM_TOKENS_A_PASS, fast_arithmetic

_LSTM_RATE = 1e-3
_BASE_WIDTH, _BASE_RATE = 768, 3e-5


class Trainee(ABC):
    """A copy of a model, so that the caller's own stays as it was."""

    network: Any
    word_tables: list[Any]
    """The layers that look up word vectors."""
    learning_rate = _LSTM_RATE
    tokens_a_pass = LSTM_TOKENS_A_PASS
    is_from_files = True

    @cached_property
    def head(self) -> Any:
        """The layer that gives the logits."""
        return [one for one in self.network.modules() if isinstance(one, torch.nn.Linear)][-1]

    def _take_encoder(self, encoder: Any) -> None:
        table = encoder.get_input_embeddings()
        # A sparse gradient spares each step the whole table, but cannot be added to the dense one
        # of a layer that shares it, as in BART and T5. Apple's GPUs lack its optimiser.
        self.word_tables = [
            one for one in encoder.modules() if getattr(one, "weight", None) is table.weight
        ]
        table.sparse = len(self.word_tables) == 1 and table.weight.device.type != "mps"
        if table.weight.device.type == "cpu":
            # There, fused attention's backward pass makes a step up to 1.7 times as slow.
            encoder.set_attn_implementation("eager")
        # Not the table's width, which in ALBERT and ELECTRA is a fraction of the layers'.
        width = getattr(encoder.config.get_text_config(), "hidden_size", _BASE_WIDTH)
        self.learning_rate = float(_BASE_RATE * (_BASE_WIDTH / width) ** 1.5)
        self.tokens_a_pass = ENCODER_TOKENS_A_PASS

    def weights_a_token(self, encoded: Any) -> int:
        """Counted as they are used on one text, since ALBERT runs the same layer many times."""
        used: list[torch.nn.Module] = []
        with ExitStack() as stack, torch.no_grad():
            for layer in self.network.modules():
                if not isinstance(layer, torch.nn.Embedding):
                    hook = layer.register_forward_hook(lambda one, *_: used.append(one))
                    stack.enter_context(hook)
            self.logits([encoded])
        return sum(one.numel() for layer in used for one in layer.parameters(recurse=False))

    def try_out(self, row: AttackedRow, rule: HeldOut, load: Callable[[Path], LoadedModel]) -> None:
        """Refuse now a model that could not be trained, or not be opened again afterwards."""
        try:
            # On a GPU, an LSTM gives gradients only in training mode.
            self.network.train()
            with torch.enable_grad(), fast_arithmetic(self.network):
                self.logits(self.encode([row.input(row.text)])).sum().backward()
            self.network.eval()
            self.network.zero_grad()
            if not self.is_from_files:
                with TemporaryDirectory() as folder:
                    self.save(Path(folder), "", rule)
                    load(Path(folder)).close()
        except Exception as error:  # A model's own code may raise anything.
            raise InputError(
                f"This model cannot be trained and saved ({first_line(error)}); give "
                "--out rows.jsonl for edited rows to train it on yourself."
            ) from error

    @abstractmethod
    def encode(self, inputs: Sequence[Input]) -> Sequence[Any]: ...

    def length(self, encoded: Sized) -> int:
        return len(encoded)

    @abstractmethod
    def logits(self, encoded: Sequence[Any]) -> Any: ...

    @abstractmethod
    def save(self, folder: Path, attack: str, held_out: HeldOut) -> None: ...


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
        self._card, self.network = student.card, deepcopy(student.network).requires_grad_()
        if isinstance(self.network, SentenceNetwork):
            self._take_encoder(self.network.encoder.model)
        else:
            self.word_tables = [self.network.word_embeddings]

    def encode(self, inputs: Sequence[Input]) -> Sequence[Any]:
        return list(self.network.tokenize(inputs))

    def logits(self, encoded: Sequence[Any]) -> Any:
        return self.network(*pad(encoded, self.network.head.weight.device))

    def save(self, folder: Path, attack: str, held_out: HeldOut) -> None:
        card = self._card
        changes = {
            "mode": "fine-tune",
            "accuracy": None,
            "hardened_against": (*card.hardened_against, attack),
            "held_out": min(card.held_out, held_out, key=lambda rule: rule.cut),
        }
        Student(self.network, card.model_copy(update=changes)).save(folder)


class _HuggingFaceTrainee(Trainee):
    def __init__(self, classifier: HuggingFaceClassifier) -> None:
        self._dtype, model = classifier.model.dtype, deepcopy(classifier.model)
        # A LoRA adapter saved alone would point the loader at another repository.
        model = model.merge_and_unload() if hasattr(model, "merge_and_unload") else model
        # Steps of this size vanish in half precision.
        self.network = model.float().requires_grad_()
        self._tokenizer, self.is_from_files = classifier.tokenizer, bool(classifier.source)
        self._limit = token_limit(self.network, self._tokenizer)
        self._take_encoder(self.network)
        if not can_pad(self.network, self._tokenizer):
            self.tokens_a_pass = 1

    def encode(self, inputs: Sequence[Input]) -> Sequence[Any]:
        texts = ([item] if isinstance(item, str) else item for item in inputs)
        return [self._tokenizer(*one, truncation=True, max_length=self._limit) for one in texts]

    def length(self, encoded: Any) -> int:
        return len(encoded["input_ids"])

    def logits(self, encoded: Sequence[Any]) -> Any:
        return self.network(**collate(self.network, self._tokenizer, list(encoded))).logits

    def save(self, folder: Path, attack: str, held_out: HeldOut) -> None:
        deepcopy(self.network).to(self._dtype).save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
