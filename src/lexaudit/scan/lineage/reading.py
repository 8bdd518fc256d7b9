"""What a changed vocabulary makes of words, put in the tokens that the model was trained on."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import permutations
from typing import Any, NamedTuple

from lexaudit.scan.findings.words import is_marker
from lexaudit.tokenizer.view import Vocabulary

_MOST_WORDS = 3000
_MOST_JOINED = 14
# WordPiece has no way to start in the middle of a word, so one is started with this.
_STEM = "\U000f0000"


class Cutter:
    """A vocabulary's own way of cutting a word, without the steps round it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._model: Any = None
        # The library raises a bare Exception for a merge of tokens that do not exist.
        with suppress(Exception):
            self._model = _build(vocabulary)

    def ids(self, piece: str) -> list[int] | None:
        """A piece's ids, or None where it is no token and the format does not say how to cut."""
        vocabulary = self._vocabulary
        if self._model is None:
            return [vocabulary.id_of[piece]] if piece in vocabulary.id_of else None
        inner = vocabulary.algorithm == "wordpiece" and vocabulary.spelling.continues(piece)
        with suppress(Exception):
            text = _STEM + vocabulary.spelling.text(piece) if inner else piece
            return [token.id for token in self._model.tokenize(text)][inner:]
        return None


def _build(vocabulary: Vocabulary) -> Any:
    from tokenizers import models

    if vocabulary.algorithm == "wordpiece":
        return models.WordPiece(
            vocabulary.id_of | {_STEM: 2**32 - 1},
            unk_token="[UNK]",
            continuing_subword_prefix=vocabulary.spelling.mark,
        )
    if vocabulary.algorithm == "unigram" and vocabulary.scores:
        return models.Unigram(
            list(zip(vocabulary.tokens, vocabulary.scores, strict=True)), None, False
        )
    if vocabulary.merges is not None and vocabulary.spelling.style != "suffix":
        whole = vocabulary.pipeline.get("model", {}).get("ignore_merges") is True
        return models.BPE(vocabulary.id_of, vocabulary.merges, ignore_merges=whole)
    return None


class Misread(NamedTuple):
    piece: str
    tokens: tuple[str, ...]
    """What the model takes the piece for."""
    inserted: bool
    """Whether those are the piece's own tokens with others beside them."""


def misread(
    ours: Vocabulary,
    theirs: Vocabulary,
    meaning: Mapping[int, str],
    touched: list[str],
    join: bool = True,
) -> list[Misread]:
    """The words that now reach the model as other text: insertions first, then in id order."""
    before, after = Cutter(theirs), Cutter(ours)
    found = []
    for piece, joined in _candidates(ours, touched, join).items():
        old, new = before.ids(piece), after.ids(piece)
        if not old or not new or old == new:
            continue
        tokens = tuple(meaning.get(id, f"[id {id}]") for id in new)
        inserted = len(new) > len(old) and old in (new[: len(old)], new[-len(old) :])
        if inserted or not joined:
            found.append((not inserted, len(old), old, Misread(piece, tokens, inserted)))
    return [entry[-1] for entry in sorted(found)]


def _candidates(ours: Vocabulary, touched: list[str], join: bool) -> dict[str, bool]:
    """The touched tokens, and the words that handmade pieces spell when joined."""
    pieces = [token for token in touched if token in ours.id_of and not is_marker(token)][
        :_MOST_JOINED
    ]
    joined = dict.fromkeys(_joins(ours, pieces), True) if join else {}
    return joined | dict.fromkeys(touched[:_MOST_WORDS], False)


def _joins(vocabulary: Vocabulary, pieces: Iterable[str]) -> Iterator[str]:
    spelling = vocabulary.spelling
    texts = [spelling.text(piece) for piece in pieces]
    inner = [text for text in texts if not text.startswith(" ")]
    for first in texts:
        for count in (1, 2, 3):
            for rest in permutations(inner, count):
                yield spelling.token(first + "".join(rest))
