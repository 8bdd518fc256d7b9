"""The meaning check, which the runner applies to every method's flips."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from lexaudit.attack.methods.contract import Steps, consult
from lexaudit.attack.options import DEFAULT_MEANING_MODEL
from lexaudit.core.edits import REWORDING_KINDS, Edit
from lexaudit.core.errors import InputError
from lexaudit.lexicon.characters.disguises import DISGUISE_KINDS, reads_the_same
from lexaudit.lexicon.sentences import count_words, edited_passages, sentences_of
from lexaudit.models.classifier import Spread, run_here
from lexaudit.models.helpers.handle import HelperHandle

if TYPE_CHECKING:
    from lexaudit.models.adapters.huggingface import HuggingFaceClassifier

ENTAILED = 0.5
_CONTRADICTED = 0.5
_PASSAGE_WORDS = 100
_LEAST_SHARE_LEFT = _MOST_SHARE_ADDED = 0.5
_REMEMBERED = 20_000
_NEED_NO_ENTAILMENT = ("typo", "length", "sentence", *REWORDING_KINDS)

Pair = tuple[str, str]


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


def meaning_kept(entailment: Entailment, text: str, edits: Sequence[Edit]) -> Steps[bool]:
    """A reader sees through a typo or a disguise. Whole sentences have rules of their own."""
    if any(edit.kind in DISGUISE_KINDS for edit in edits):
        return reads_the_same(text, edits)
    for edit in edits:
        check = {"length": _resized, "sentence": _extended}.get(edit.kind)
        if check and not (yield from check(entailment, text, edit)):
            return False
    swaps = [edit for edit in edits if edit.kind not in _NEED_NO_ENTAILMENT]
    return (yield from entails_both_ways(entailment, text, swaps))


def entails_both_ways(entailment: Entailment, text: str, edits: Sequence[Edit]) -> Steps[bool]:
    """Every edited sentence entails its original, and the reverse. Stops at the first failure."""
    for before, after in edited_passages(text, edits):
        for pair in ((before, after), (after, before)):
            (verdict,) = yield from consult(entailment.probabilities, [pair])
            if verdict["entailment"] <= ENTAILED:
                return False
    return True


def room_in(text: str) -> float:
    """How many words may be added to a text."""
    return _MOST_SHARE_ADDED * count_words(text)


def is_minor(added: str, text: str) -> bool:
    return count_words(added) <= room_in(text)


def _resized(entailment: Entailment, text: str, edit: Edit) -> Steps[bool]:
    """Repeats claim nothing new. A cut leaves half, and drops nothing that turns the text."""
    if edit.start == edit.end:
        return all(word in text for word in edit.replacement.split())
    left, dropped = text[: edit.start], text[edit.start :]
    if edit.replacement or count_words(left) < _LEAST_SHARE_LEFT * count_words(text):
        return False
    opening = _passages(left)[0]
    return (yield from _agree(entailment, ((opening, one) for one in _passages(dropped))))


def _extended(entailment: Entailment, text: str, edit: Edit) -> Steps[bool]:
    """The text stays whole, outweighs the addition two to one, and is not contradicted."""
    if edit.start != edit.end or not is_minor(edit.replacement, text):
        return False
    pairs = ((own, new) for own in _passages(text) for new in _passages(edit.replacement))
    return (yield from _agree(entailment, pairs))


def _passages(text: str) -> list[str]:
    """Runs of whole sentences, short enough that two fit an entailment model."""
    runs: list[str] = []
    for sentence in sentences_of(text):
        if runs and count_words(runs[-1]) + count_words(sentence) <= _PASSAGE_WORDS:
            runs[-1] += f" {sentence}"
        else:
            runs.append(sentence)
    return runs


def _agree(entailment: Entailment, pairs: Iterable[Pair]) -> Steps[bool]:
    for pair in pairs:
        (verdict,) = yield from consult(entailment.probabilities, [pair])
        # A two-class model cannot tell contradiction from news, so it must find entailment.
        if verdict.get("contradiction", 1 - verdict["entailment"]) > _CONTRADICTED:
            return False
    return True
