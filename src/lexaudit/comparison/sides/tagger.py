"""A token classifier, asked for the entity tags of a sentence's words."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

from lexaudit.comparison.sides.side import Checkpoint, Network, Side, load_network
from lexaudit.core.errors import InputError
from lexaudit.models.batching import like_lengths, tokens_a_pass
from lexaudit.models.errors import models_own_code
from lexaudit.models.pretrained import padding_id


class TaggedWord(NamedTuple):
    ids: tuple[int, ...]
    tags: tuple[str, ...]
    """One for each of the word's pieces."""

    @property
    def tag(self) -> str:
        """The tag of the word's first piece, as taggers are trained and scored."""
        return self.tags[0] if self.tags else "O"


class _Window(NamedTuple):
    inputs: dict[str, list[int]]
    words: list[int | None]
    """The word that each token belongs to."""


class Tagger(Side):
    def __init__(
        self, checkpoint: Checkpoint, labels: Sequence[str] | None = None, device: str | None = None
    ) -> None:
        self._checkpoint, self._device = checkpoint, device
        self.name, self.identity = checkpoint.name, checkpoint.identity
        self.labels = tuple(labels or checkpoint.labels)
        if len(self.labels) != len(checkpoint.labels):
            raise InputError(
                f"{self.name} has {len(checkpoint.labels)} tags; name as many in --labels."
            )
        if not checkpoint.tokenizer.is_fast:
            raise InputError(
                f"The tokenizer of {self.name} gives no offsets; save it as tokenizer.json."
            )

    def encode(self, item: Sequence[str]) -> Any:
        return [window.inputs for window in self._windows(item)]

    def builder(self) -> Callable[[], Network]:
        return partial(_load, self._checkpoint.model, self._device)

    def decode(self, item: Sequence[str], output: Any) -> list[TaggedWord]:
        pieces: list[list[tuple[int, str]]] = [[] for _ in item]
        for window, classes in zip(self._windows(item), output, strict=True):
            for word, id, found in zip(
                window.words, window.inputs["input_ids"], classes, strict=True
            ):
                if word is not None:
                    pieces[word].append((id, self.labels[found]))
        return [
            TaggedWord(tuple(id for id, _ in one), tuple(tag for _, tag in one)) for one in pieces
        ]

    def _windows(self, words: Sequence[str], first: int = 0) -> list[_Window]:
        """The sentence as the model's inputs: one, or its halves if it is too long."""
        tokenizer, limit = self._checkpoint.tokenizer, self._checkpoint.token_limit
        cut = {"truncation": True, "max_length": limit} if len(words) == 1 else {}
        encoded = dict(
            tokenizer(" ".join(words), return_offsets_mapping=True, verbose=False, **cut)
        )
        spans = encoded.pop("offset_mapping")
        if len(spans) > limit and len(words) > 1:
            half = len(words) // 2
            return self._windows(words[:half], first) + self._windows(words[half:], first + half)
        ends = list(accumulate(len(word) + 1 for word in words))
        # Only the tokens that a template adds end at 0.
        return [
            _Window(encoded, [first + bisect_right(ends, end) if end else None for _, end in spans])
        ]


def _load(model: Any, device: str | None) -> Network:
    return partial(_classes, load_network(model, "AutoModelForTokenClassification", device))


def _classes(model: Any, sentences: Sequence[Any]) -> list[Any]:
    import torch

    windows = [window for sentence in sentences for window in sentence]
    sizes = [len(window["input_ids"]) for window in windows]
    found: dict[int, list[int]] = {}
    budget = tokens_a_pass(model.device.type)
    for batch in like_lengths(sizes, len(sizes), budget):
        with torch.inference_mode(), models_own_code():
            logits = model(**padded([windows[at] for at in batch], model)).logits
        found |= {
            at: row[: sizes[at]] for at, row in zip(batch, logits.argmax(-1).tolist(), strict=True)
        }
    in_order = (found[at] for at in range(len(windows)))
    return [[next(in_order) for _ in sentence] for sentence in sentences]


def padded(inputs: Sequence[dict[str, list[int]]], model: Any) -> dict[str, Any]:
    """A batch, padded on the right and masked."""
    import torch

    masked = [one | {"attention_mask": [1] * len(one["input_ids"])} for one in inputs]
    width = max(1, *(len(one["input_ids"]) for one in inputs))
    fill = {"input_ids": padding_id(model.config) or 0}
    return {
        field: torch.tensor(
            [one[field] + [fill.get(field, 0)] * (width - len(one[field])) for one in masked],
            device=model.device,
        )
        for field in masked[0]
    }
