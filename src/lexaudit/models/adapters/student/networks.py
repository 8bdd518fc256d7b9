"""The two kinds of student: an LSTM on word vectors, and a linear head on an encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import nn

from lexaudit.core.source import Source
from lexaudit.models.adapters.student.card import StudentCard
from lexaudit.models.classifier import Input
from lexaudit.models.helpers.sentence_encoder import SentenceEncoder, Tokens, masked_mean
from lexaudit.models.pretrained import best_device

LSTM_WIDTH = 64


class WordNetwork(nn.Module):
    """Word vectors, one LSTM layer, the mean of its outputs, and a linear head."""

    def __init__(self, tokenizer: Tokenizer, vectors: Any, card: StudentCard) -> None:
        super().__init__()
        self.tokenizer = tokenizer
        self.max_length = card.max_length
        # Sparse gradients spare each step the whole table. Apple's GPUs lack their optimiser.
        self.word_embeddings = nn.Embedding.from_pretrained(
            vectors, freeze=card.mode == "frozen", sparse=best_device() != "mps"
        )
        self.dropout = nn.Dropout(card.dropout)
        self.lstm = nn.LSTM(vectors.shape[1], LSTM_WIDTH, batch_first=True)
        self.head = nn.Linear(LSTM_WIDTH, len(card.labels))

    def tokenize(self, texts: Sequence[Input]) -> list[Tokens]:
        return [self.tokenizer.encode(text).ids[: self.max_length] for text in texts]

    def read_until(self, text: Input, field: int = 0) -> int:
        offsets = self.tokenizer.encode(text).offsets
        return len(text) if len(offsets) <= self.max_length else offsets[self.max_length - 1][1]

    def forward(self, ids: Any, mask: Any) -> Any:
        words = self.word_embeddings(ids)
        if self.training and self.dropout.p:
            # One mask for a whole text, as with the `dropout` of Keras's LSTM layer.
            words = words * self.dropout(torch.ones_like(words[:, :1]))
        self.lstm.flatten_parameters()
        states, _ = self.lstm(words)
        return self.head(self.dropout(masked_mean(states, mask)))

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        _save_weights(self, folder / "model.safetensors")

    @classmethod
    def load(cls, source: Source, card: StudentCard) -> "WordNetwork":
        weights = load_file(source.path("model.safetensors"))
        tokenizer = Tokenizer.from_file(str(source.path("tokenizer.json")))
        network = cls(tokenizer, weights["word_embeddings.weight"], card)
        network.load_state_dict(weights)
        return network


class SentenceNetwork(nn.Module):
    """A sentence encoder and a linear head."""

    def __init__(self, encoder: SentenceEncoder, card: StudentCard) -> None:
        super().__init__()
        self.encoder = encoder
        encoder.requires_grad_(card.mode != "frozen")
        self.dropout = nn.Dropout(card.dropout)
        self.head = nn.Linear(encoder.model.config.hidden_size, len(card.labels))
        self.head.to(encoder.model.device)

    def tokenize(self, inputs: Sequence[Input]) -> list[Tokens]:
        return self.encoder.tokenize(inputs)

    def read_until(self, item: Input, field: int = 0) -> int:
        return self.encoder.read_until(item, field)

    def forward(self, ids: Any, mask: Any) -> Any:
        return self.head(self.dropout(self.encoder(ids, mask)))

    def save(self, folder: Path) -> None:
        self.encoder.model.save_pretrained(folder)
        self.encoder.tokenizer.save_pretrained(folder)
        _save_weights(self.head, folder / "head.safetensors")

    @classmethod
    def load(cls, source: Source, card: StudentCard) -> "SentenceNetwork":
        network = cls(SentenceEncoder.load(source, card.max_length, "cpu"), card)
        network.head.load_state_dict(load_file(source.path("head.safetensors")))
        return network


def _save_weights(module: nn.Module, path: Path) -> None:
    # Copied, because cuDNN keeps an LSTM's weights as views of one buffer.
    save_file({name: value.cpu().clone() for name, value in module.state_dict().items()}, path)
