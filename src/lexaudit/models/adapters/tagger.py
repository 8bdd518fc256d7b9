"""A Hugging Face token classifier. Each word takes the tag of its first piece, as in training."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import regex

from lexaudit.core.errors import InputError
from lexaudit.core.spans import Span, join_tags, split_tag
from lexaudit.models.adapters.huggingface import HuggingFaceModel, labels_of
from lexaudit.models.classifier import Input, Scores
from lexaudit.models.options import ModelOptions

# Some tokenizers part words only at spaces.
_STANDS_ALONE = regex.compile(r"[\p{P}\p{Han}]")


class TaggedToken(NamedTuple):
    """A token of the text, as apart from those that a template adds."""

    id: int
    start: int
    end: int
    word: int


class Tagger(HuggingFaceModel):
    """A text that is too long is read in parts, as by a `pipeline` with `stride=0`."""

    auto_class = "AutoModelForTokenClassification"
    task = "entities"
    labels: tuple[str, ...]

    def _set_up(self, options: ModelOptions) -> None:
        own = labels_of(self.model)
        self.labels = tuple(options.labels or own)
        if len(self.labels) != len(own):
            raise InputError(f"{self.name} has {len(own)} tags; name as many in --labels.")
        if not self.tokenizer.is_fast:
            raise InputError(
                f"The tokenizer of {self.name} gives no offsets; save it as tokenizer.json."
            )
        types = np.array([split_tag(tag)[1] for tag in self.labels])
        self._is_of_type = types[:, None] == np.unique(types)

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        encoded = list(map(self._parts, inputs))
        logits = iter(self._forward([part for one in encoded for part in _inputs(one)]))
        return [
            self._read(str(text), one, list(islice(logits, len(one.encodings))))
            for text, one in zip(inputs, encoded, strict=True)
        ]

    def tokens(self, item: Input) -> Any:
        return _inputs(self._parts(item))

    def pieces(self, text: str) -> list[TaggedToken]:
        """One for each of the text's `token_outputs`."""
        return [piece for _, _, piece in _pieces(self._parts(text))]

    def size(self, item: Input) -> int:
        return len(item)

    def window(self, item: Input, field: int = 0) -> tuple[int, int]:
        return 0, len(item)

    def _parts(self, item: Input) -> Any:
        if not isinstance(item, str):
            raise InputError(f"{self.name} tags one text a row; name one column.")
        return self._encode(item, return_overflowing_tokens=True)

    def _read(self, text: str, encoded: Any, logits: Sequence[Any]) -> Scores:
        chances = [part.double().softmax(dim=-1).numpy() for part in logits]
        left = self.model.config.model_type == "xlnet"
        words: list[list[int]] = []
        firsts, classes, previous = [], [], None
        for part, at, piece in _pieces(encoded):
            row = chances[part][at - len(encoded.encodings[part]) * left]
            classes.append(int(row.argmax()))
            # A token's offsets may take in the space before it.
            start = piece.end - len(text[piece.start : piece.end].lstrip())
            if start == piece.end:
                continue
            if piece.word == previous and not _STANDS_ALONE.search(text, start - 1, start + 1):
                words[-1][1] = piece.end
            else:
                words.append([start, piece.end])
                firsts.append(row)
            previous = piece.word
        table = np.reshape(firsts, (len(words), len(self.labels)))
        by_type = np.sort(np.log(np.maximum(table @ self._is_of_type, 1e-12)))
        leads = (by_type[:, -1] - by_type[:, -min(2, by_type.shape[1])]).round(3).tolist()
        tagged = (
            Span(start, end, self.labels[row.argmax()], round(float(row.max()), 4))
            for (start, end), row in zip(words, firsts, strict=True)
        )
        return Scores(
            {},
            spans=tuple(join_tags(tagged)),
            leads=tuple((a, b, lead) for (a, b), lead in zip(words, leads, strict=True)),
            token_outputs=tuple(classes),
        )


def _inputs(encoded: Any) -> list[dict[str, list[int]]]:
    names = [name for name in encoded if name != "overflow_to_sample_mapping"]
    return [{name: encoded[name][at] for name in names} for at in range(len(encoded.encodings))]


def _pieces(encoded: Any) -> Iterator[tuple[int, int, TaggedToken]]:
    """Each with the number of its part, and its place there."""
    for part, one in enumerate(encoded.encodings):
        for at, (id, span, word) in enumerate(zip(one.ids, one.offsets, one.word_ids, strict=True)):
            if word is not None:
                yield part, at, TaggedToken(id, span[0], span[1], word)
