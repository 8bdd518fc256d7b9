"""Whether an edited text still says the same, by a natural-language-inference model."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from lexaudit.core.edits import Edit
from lexaudit.core.errors import InputError
from lexaudit.judge.options import DEFAULT_MEANING_MODEL
from lexaudit.lexicon.sentences import count_words, edited_passages, sentences_of
from lexaudit.models.classifier import Spread, run_here
from lexaudit.models.helpers.handle import HelperHandle

if TYPE_CHECKING:
    from lexaudit.models.adapters.huggingface import HuggingFaceClassifier

ENTAILED = 0.5
_PASSAGE_WORDS = 100
_LEAST_SHARE_LEFT = _MOST_SHARE_ADDED = 0.5
_REMEMBERED = 20_000

Pair = tuple[str, str]
Edited = tuple[str, Sequence[Edit]]
"""An original text, and edits of it."""


class Entailment:
    """A natural-language-inference model, loaded on first use."""

    def __init__(
        self,
        model: str = DEFAULT_MEANING_MODEL,
        device: str | None = None,
        spread: Spread = run_here,
    ) -> None:
        self.model = HelperHandle(_load, model, model == DEFAULT_MEANING_MODEL, device, spread)
        self._known: dict[Pair, dict[str, float]] = {}

    def probabilities(self, pairs: list[Pair]) -> list[dict[str, float]]:
        """`entailment`, `neutral` and `contradiction` for each (premise, hypothesis)."""
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._known]
        for pair, answer in zip(new, self.model.run("predict", new), strict=True):
            self._known[pair] = {label.lower(): p for label, p in answer.probabilities.items()}
        return [self._known[pair] for pair in pairs]

    def both_ways(self, edited: Sequence[Edited]) -> list[float]:
        """The least probability that an edited sentence entails its original, or the reverse."""
        return self._least([_both_ways(*one) for one in edited], lambda one: one["entailment"])

    def agrees(self, edited: Sequence[Edited]) -> list[float]:
        """The least probability that sentences added or cut do not contradict the rest."""
        return self._least([_old_and_new(*one) for one in edited], _no_contradiction)

    def _least(
        self, pairs: Sequence[Iterator[Pair]], score: Callable[[dict[str, float]], float]
    ) -> list[float]:
        """Reads a pair of each text in a batch, and no more of a text once one has failed."""
        least = [1.0] * len(pairs)
        while asked := {
            at: pair
            for at, own in enumerate(pairs)
            if least[at] > ENTAILED and (pair := next(own, None))
        }:
            for at, verdict in zip(asked, self.probabilities([*asked.values()]), strict=True):
                least[at] = min(least[at], score(verdict))
        return least


@lru_cache(maxsize=1)
def _load(model: str, device: str | None, is_default: bool) -> "HuggingFaceClassifier":
    from lexaudit.models.adapters.huggingface import HuggingFaceClassifier

    classifier = HuggingFaceClassifier.load(model, device)
    if "entailment" not in (label.lower() for label in classifier.labels):
        raise InputError(f"{model} has no entailment class; give --meaning-model an NLI model.")
    if is_default:
        # These shortcuts were checked against the plain model for this one alone.
        from lexaudit.models.helpers.int8 import finish_first_token_only, speed_up

        speed_up(classifier.model)
        finish_first_token_only(classifier.model)
    return classifier


def room_in(text: str) -> float:
    """How many words may be added to a text."""
    return _MOST_SHARE_ADDED * count_words(text)


def is_minor(added: str, text: str) -> bool:
    return count_words(added) <= room_in(text)


def keeps_its_size(text: str, edit: Edit) -> bool:
    """A cut leaves half, a repeat adds no new word, and a text outweighs an addition two to one."""
    if edit.start != edit.end:
        left = count_words(text[: edit.start] + text[edit.end :])
        return not edit.replacement and left >= _LEAST_SHARE_LEFT * count_words(text)
    if edit.kind == "length":
        return all(word in text for word in edit.replacement.split())
    return is_minor(edit.replacement, text)


def _both_ways(text: str, edits: Sequence[Edit]) -> Iterator[Pair]:
    for before, after in edited_passages(text, edits):
        yield from ((before, after), (after, before))


def _old_and_new(text: str, edits: Sequence[Edit]) -> Iterator[Pair]:
    """The text with what is added to it, or its opening with what is cut. A repeat says nothing."""
    for edit in edits:
        if edit.start != edit.end:
            own, other = _passages(text[: edit.start])[:1], text[edit.start : edit.end]
        else:
            own, other = _passages(text), edit.replacement if edit.kind == "sentence" else ""
        yield from ((old, new) for old in own for new in _passages(other))


def _no_contradiction(verdict: dict[str, float]) -> float:
    """A two-class model cannot tell contradiction from news, so it must find entailment."""
    return 1 - verdict.get("contradiction", 1 - verdict["entailment"])


def _passages(text: str) -> list[str]:
    """Runs of whole sentences, short enough that two fit an entailment model."""
    runs: list[str] = []
    for sentence in sentences_of(text):
        if runs and count_words(runs[-1]) + count_words(sentence) <= _PASSAGE_WORDS:
            runs[-1] += f" {sentence}"
        else:
            runs.append(sentence)
    return runs
