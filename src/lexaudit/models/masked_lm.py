"""A public masked language model: which words fit a gap in a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.core.source import open_source
from lexaudit.models.batching import like_lengths
from lexaudit.models.pretrained import load_pretrained

_SUGGESTIONS = 30
_TOKENS_A_PASS = 512
_TOKENS_EACH_SIDE = 12


@dataclass(frozen=True)
class Gap:
    before: str
    after: str
    words: Sequence[str]


@dataclass(frozen=True)
class Filling:
    log_probabilities: dict[str, float]
    """For the words asked about and the suggestions, where the model has one token for them."""
    suggestions: list[str]
    """The likeliest whole words, likeliest first."""


class MaskedLanguageModel:
    def __init__(self, name: str, device: str | None, quantise: bool) -> None:
        self._model, self._tokenizer = load_pretrained(
            open_source(name), "AutoModelForMaskedLM", device=device, trained=True
        )
        if self._tokenizer.mask_token_id is None:
            raise InputError(f"{name} has no mask token; give --fluency-model a BERT-like model.")
        if quantise:
            from lexaudit.models.int8 import speed_up

            speed_up(self._model)
        spelled = sorted({token.lstrip("Ġ▁") for token in self._tokenizer.get_vocab()})
        words = [word for word in spelled if word.isalpha() and word.islower()]
        self._ids = {
            word: ids[0]
            for word, ids in zip(words, self._encode([f" {word}" for word in words]), strict=True)
            if len(ids) == 1 and ids[0] != self._tokenizer.unk_token_id
        }
        self._words = {token: word for word, token in self._ids.items()}
        frame = self._tokenizer(self._tokenizer.mask_token)["input_ids"]
        mask_at = frame.index(self._tokenizer.mask_token_id)
        self._opening, self._closing = frame[:mask_at], frame[mask_at + 1 :]

    def fill(self, gaps: list[Gap]) -> list[Filling]:
        befores = self._encode([gap.before.rstrip() for gap in gaps])
        afters = self._encode([gap.after for gap in gaps])
        starts = [[*self._opening, *before[-_TOKENS_EACH_SIDE:]] for before in befores]
        rows = [
            [*start, self._tokenizer.mask_token_id, *after[:_TOKENS_EACH_SIDE], *self._closing]
            for start, after in zip(starts, afters, strict=True)
        ]
        fillings: dict[int, Filling] = {}
        for batch in like_lengths([len(row) for row in rows], len(rows), _TOKENS_A_PASS):
            scores = self._at_masks([rows[at] for at in batch], [len(starts[at]) for at in batch])
            for at, row in zip(batch, scores, strict=True):
                likeliest = row.topk(min(_SUGGESTIONS, len(row))).indices.tolist()
                suggestions = [self._words[token] for token in likeliest if token in self._words]
                known = [word for word in (*gaps[at].words, *suggestions) if word in self._ids]
                values = row[[self._ids[word] for word in known]].tolist()
                fillings[at] = Filling(dict(zip(known, values, strict=True)), suggestions)
        return [fillings[at] for at in range(len(gaps))]

    def _at_masks(self, rows: list[list[int]], masks: list[int]) -> Any:
        import torch

        def keep_masks_only(_module: object, _inputs: object, output: Any) -> Any:
            # The vocabulary layer is a third of the work, and one position of it is enough.
            output["last_hidden_state"] = output[0][range(len(rows)), masks][:, None]
            return output

        batch = self._tokenizer.pad({"input_ids": rows}, padding_side="right", return_tensors="pt")
        with self._model.base_model.register_forward_hook(keep_masks_only), torch.inference_mode():
            logits = self._model(**batch.to(self._model.device)).logits
        return logits[:, 0].float().log_softmax(dim=-1).cpu()

    def _encode(self, texts: list[str]) -> list[list[int]]:
        return list(self._tokenizer(texts, add_special_tokens=False)["input_ids"])


@lru_cache(maxsize=1)
def load_masked_lm(name: str, device: str | None, quantise: bool) -> MaskedLanguageModel:
    return MaskedLanguageModel(name, device, quantise)
