"""A text's vector: the mean of a transformer encoder's last hidden states."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from lexaudit.core.errors import InputError
from lexaudit.core.source import Source
from lexaudit.models.adapters.huggingface import token_limit
from lexaudit.models.batching import like_lengths
from lexaudit.models.pretrained import load_pretrained

_TOKENS_A_BATCH = 2048


def pad(sequences: Sequence[Sequence[int]], device: torch.device) -> tuple[Any, Any]:
    """Token ids padded on the right, and the mask of the real ones."""
    lengths = np.array([len(sequence) for sequence in sequences])
    mask = np.arange(max(1, lengths.max())) < lengths[:, None]
    ids = np.zeros(mask.shape, dtype=np.int64)
    ids[mask] = [token for sequence in sequences for token in sequence]
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)


def masked_mean(states: Any, mask: Any) -> Any:
    weights = mask.to(states.dtype).unsqueeze(1)
    return (weights @ states).squeeze(1) / weights.sum(2).clamp(min=1)


def run_by_length(
    network: torch.nn.Module,
    sequences: Sequence[Sequence[int]],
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

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = self.tokenizer(list(texts), truncation=True, max_length=self.max_length)
        return list(encoded["input_ids"])

    def read_until(self, text: str) -> int:
        """How many characters of the text fit."""
        encoded = self.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        room = self.max_length - self.tokenizer.num_special_tokens_to_add()
        offsets = encoded["offset_mapping"]
        return len(text) if len(offsets) <= room else int(offsets[room - 1][1])

    def forward(self, ids: Any, mask: Any) -> Any:
        encoder = self.model.get_encoder() if self.model.config.is_encoder_decoder else self.model
        states = encoder(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        return masked_mean(states, mask)

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return run_by_length(self, self.tokenize(texts))
