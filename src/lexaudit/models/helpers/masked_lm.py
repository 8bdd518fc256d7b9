"""A public masked language model: which words fit a gap in a sentence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.core.source import open_source
from lexaudit.models.batching import like_lengths, tokens_a_pass
from lexaudit.models.pretrained import load_pretrained
from lexaudit.tokenizer.whole_words import whole_words

_SUGGESTIONS = 30
_MOST_TOKENS = 256


@dataclass(frozen=True)
class Gap:
    """A span of a sentence, and the words that might stand there."""

    sentence: str
    start: int
    end: int
    words: Sequence[str]


@dataclass(frozen=True)
class Filling:
    log_probabilities: dict[str, float]
    """For the words asked about and the suggestions, where the model has one token for them."""
    suggestions: list[str]
    """The likeliest whole words, likeliest first."""


class MaskedLanguageModel:
    """A masked language model that reads a sentence once, unmasked, for all of its gaps.

    Its runners-up for a word that it can see share that word's sense and part of speech. Masking
    each gap in turn costs several times as much, and tells little more.
    """

    def __init__(self, name: str, device: str | None, quantise: bool) -> None:
        self._model, self._tokenizer = load_pretrained(
            open_source(name), "AutoModelForMaskedLM", device=device, trained=True
        )
        if self._tokenizer.mask_token_id is None:
            raise InputError(f"{name} has no mask token; give --fluency-model a BERT-like model.")
        if quantise:
            from lexaudit.models.helpers.int8 import speed_up

            speed_up(self._model)
        self._ids = whole_words(self._tokenizer)
        self._words = {token: word for word, token in self._ids.items()}

    def fill(self, gaps: list[Gap]) -> list[Filling]:
        by_sentence: defaultdict[str, list[int]] = defaultdict(list)
        for at, gap in enumerate(gaps):
            by_sentence[gap.sentence].append(at)
        sentences = list(by_sentence)
        rows = self._read(sentences)
        starts = self._read([gap.sentence[: gap.start].rstrip() for gap in gaps])
        ends = self._read([gap.sentence[: gap.end] for gap in gaps])
        fillings = dict.fromkeys(range(len(gaps)), Filling({}, []))
        limit = tokens_a_pass(self._model.device.type)
        for batch in like_lengths([len(row) for row in rows], len(rows), limit):
            spans = {
                at: (position, tokens)
                for position, row in enumerate(batch)
                for at in by_sentence[sentences[row]]
                if (tokens := _tokens_between(rows[row], starts[at], ends[at]))
            }
            scores = self._scores([rows[row] for row in batch], [*spans.values()]) if spans else ()
            for at, row in zip(spans, scores, strict=True):
                fillings[at] = self._filling(gaps[at], row)
        return list(fillings.values())

    def _filling(self, gap: Gap, scores: Any) -> Filling:
        likeliest = scores.topk(min(_SUGGESTIONS, len(scores))).indices.tolist()
        suggestions = [self._words[token] for token in likeliest if token in self._words]
        known = [word for word in (*gap.words, *suggestions) if word in self._ids]
        values = scores[[self._ids[word] for word in known]].tolist()
        return Filling(dict(zip(known, values, strict=True)), suggestions)

    def _scores(self, rows: list[list[int]], spans: list[tuple[int, list[int]]]) -> Any:
        import torch

        def keep_spans_only(_module: object, _inputs: object, output: Any) -> Any:
            # The vocabulary layer is a third of the work, and one position a span is enough.
            means = [output[0][row, tokens].mean(dim=0) for row, tokens in spans]
            output["last_hidden_state"] = torch.stack(means)[:, None]
            return output

        batch = self._tokenizer.pad({"input_ids": rows}, padding_side="right", return_tensors="pt")
        with self._model.base_model.register_forward_hook(keep_spans_only), torch.inference_mode():
            logits = self._model(**batch.to(self._model.device)).logits
        return logits[:, 0].float().log_softmax(dim=-1).cpu()

    def _read(self, texts: list[str]) -> list[list[int]]:
        return list(self._tokenizer(texts, truncation=True, max_length=_MOST_TOKENS)["input_ids"])


def _tokens_between(row: list[int], start: list[int], end: list[int]) -> list[int]:
    """The positions that `end` shares with `row` and `start` does not. Offsets would tell the
    same, but not every tokenizer gives them."""
    first, last = (sum(takewhile(bool, map(eq, row[:-1], part))) for part in (start, end))
    return list(range(first, last))


@lru_cache(maxsize=1)
def load_masked_lm(name: str, device: str | None, quantise: bool) -> MaskedLanguageModel:
    return MaskedLanguageModel(name, device, quantise)
