"""A causal language model, as a judge of fluency."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexaudit.core.source import open_source
from lexaudit.models.pretrained import load_pretrained


class LanguageModel:
    def __init__(self, name: str) -> None:
        self.model, self.tokenizer = load_pretrained(
            open_source(name), "AutoModelForCausalLM", trained=True
        )

    def log_perplexities(self, texts: Sequence[str]) -> list[float]:
        """Each text's mean negative log-likelihood a token."""
        encoded = [self._encode(text) for text in texts]
        return [
            -float(scores[range(len(ids) - 1), ids[1:]].mean())
            for ids, scores in zip(encoded, self._scores(encoded), strict=True)
        ]

    def next_word_scores(self, starts: Sequence[str], words: Sequence[str]) -> NDArray[np.float32]:
        """For each start, each word's log-probability of coming next: -inf if not one token."""
        tokens = self.tokenizer([" " + word for word in words], add_special_tokens=False).input_ids
        encoded = [self._encode(start) for start in starts]
        last = np.stack([scores[-1].cpu().numpy() for scores in self._scores(encoded)])
        found = last[:, [ids[0] for ids in tokens]]
        return np.where([len(ids) == 1 for ids in tokens], found, -np.inf).astype(np.float32)

    def _encode(self, text: str) -> list[int]:
        opening = self.tokenizer.bos_token_id
        opening = self.tokenizer.eos_token_id if opening is None else opening
        return [
            opening,
            *self.tokenizer.encode(text, add_special_tokens=False, truncation=True, max_length=256),
        ]

    def _scores(self, encoded: Sequence[list[int]]) -> list[Any]:
        import torch

        # No token looks ahead, so padding on the right needs no mask.
        width = max(map(len, encoded))
        batch = torch.tensor([ids + ids[:1] * (width - len(ids)) for ids in encoded])
        with torch.inference_mode():
            scores = self.model(batch.to(self.model.device)).logits.float().log_softmax(dim=-1)
        return [row[: len(ids)] for row, ids in zip(scores, encoded, strict=True)]
