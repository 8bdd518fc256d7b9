"""A text's vector: the mean of a transformer encoder's last hidden states."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from lexaudit.core.errors import InputError
from lexaudit.core.source import Source
from lexaudit.models.batching import like_lengths
from lexaudit.models.classifier import Input
from lexaudit.models.pretrained import load_pretrained, token_limit

_TOKENS_A_BATCH = 2048

Tokens = Sequence[int] | Sequence[tuple[int, int]]
"""Ids; or, where the encoder is told which text of a pair a token is in, each with that type."""


def pad(sequences: Sequence[Tokens], device: torch.device) -> tuple[Any, Any]:
    """Token ids padded on the right, and the mask of the real ones."""
    lengths = np.array([len(sequence) for sequence in sequences])
    mask = np.arange(max(1, lengths.max())) < lengths[:, None]
    tokens = np.array([token for sequence in sequences for token in sequence], dtype=np.int64)
    ids = np.zeros(mask.shape + tokens.shape[1:], dtype=np.int64)
    ids[mask] = tokens
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)


def masked_mean(states: Any, mask: Any) -> Any:
    weights = mask.to(states.dtype).unsqueeze(1)
    return (weights @ states).squeeze(1) / weights.sum(2).clamp(min=1)


def run_by_length(
    network: torch.nn.Module,
    sequences: Sequence[Tokens],
    advance: Callable[[int], None] = lambda steps: None,
) -> NDArray[np.float32]:
    """The network's output for each sequence, computed in batches that need little padding."""
    device = next(network.parameters()).device
    batches = list(
        like_lengths([len(sequence) for sequence in sequences], len(sequences), _TOKENS_A_BATCH)
    )
    outputs = []
    network.eval()
    with torch.inference_mode():
        for batch in batches:
            output = network(*pad([sequences[row] for row in batch], device))
            outputs.append(output.float().cpu().numpy())
            advance(len(batch))
    result: NDArray[np.float32] = np.concatenate(outputs)[np.argsort(np.concatenate(batches))]
    return result


class SentenceEncoder(torch.nn.Module):
    def __init__(self, model: Any, tokenizer: Any, max_length: int) -> None:
        super().__init__()
        self.model = model.float()
        self.tokenizer = tokenizer
        tokenizer.truncation_side = "right"
        self.max_length = min(max_length, token_limit(model, tokenizer))
        if self.max_length <= tokenizer.num_special_tokens_to_add():
            raise InputError(f"A length of {max_length} leaves no room for text; choose more.")

    @classmethod
    def load(cls, source: Source, max_length: int, device: str | None = None) -> "SentenceEncoder":
        return cls(*load_pretrained(source, "AutoModel", device=device), max_length)

    def tokenize(self, inputs: Sequence[Input]) -> list[Tokens]:
        """All are texts, or all are pairs."""
        encoded = self._encode(inputs)
        if isinstance(inputs[0], str) or "token_type_ids" not in encoded:
            return list(encoded["input_ids"])
        both = zip(encoded["input_ids"], encoded["token_type_ids"], strict=True)
        return [list(zip(ids, types, strict=True)) for ids, types in both]

    def read_until(self, item: Input, field: int = 0) -> int:
        """How many characters of the text, or of one field of a pair, fit."""
        encoded = self._encode([item], return_offsets_mapping=True).encodings[0]
        if len(encoded) < self.max_length:
            return len(item if isinstance(item, str) else item[field])
        parts = zip(encoded.offsets, encoded.sequence_ids, strict=True)
        return max((end for (_, end), part in parts if part == field), default=0)

    def _encode(self, inputs: Sequence[Input], **options: bool) -> Any:
        return self.tokenizer(list(inputs), truncation=True, max_length=self.max_length, **options)

    def forward(self, ids: Any, mask: Any) -> Any:
        encoder = self.model.get_encoder() if self.model.config.is_encoder_decoder else self.model
        given = {"input_ids": ids}
        if ids.dim() == 3:
            given = {"input_ids": ids[..., 0], "token_type_ids": ids[..., 1]}
        return masked_mean(encoder(**given, attention_mask=mask.long()).last_hidden_state, mask)

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return run_by_length(self, self.tokenize(texts))
