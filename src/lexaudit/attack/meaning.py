"""The meaning check: two-way entailment on the edited sentences."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from lexaudit.attack.options import DEFAULT_MEANING_MODEL
from lexaudit.attack.search import Steps, consult
from lexaudit.core.edits import Edit
from lexaudit.core.errors import InputError
from lexaudit.lexicon.sentences import edited_passages

if TYPE_CHECKING:
    from lexaudit.models.adapters.huggingface import HuggingFaceClassifier

ENTAILED = 0.5
_REMEMBERED = 20_000

Pair = tuple[str, str]


class Entailment:
    """A natural-language-inference model, loaded on first use."""

    def __init__(self, model: str = DEFAULT_MEANING_MODEL, device: str | None = None) -> None:
        self._model, self._device = model, device
        self._known: dict[Pair, dict[str, float]] = {}

    def load(self) -> "HuggingFaceClassifier":
        return _load(self._model, self._device)

    def probabilities(self, pairs: list[Pair]) -> list[dict[str, float]]:
        """`entailment`, `neutral` and `contradiction` for each (premise, hypothesis)."""
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._known]
        for pair, answer in zip(new, self.load().predict(new) if new else [], strict=True):
            self._known[pair] = {label.lower(): p for label, p in answer.probabilities.items()}
        return [self._known[pair] for pair in pairs]


@lru_cache(maxsize=1)
def _load(model: str, device: str | None) -> "HuggingFaceClassifier":
    from lexaudit.models.adapters.huggingface import HuggingFaceClassifier

    classifier = HuggingFaceClassifier.load(model, device)
    if "entailment" not in (label.lower() for label in classifier.labels):
        raise InputError(f"{model} has no entailment class; give --meaning-model an NLI model.")
    if model == DEFAULT_MEANING_MODEL:
        # These shortcuts were checked against the plain model for this one alone.
        from lexaudit.models.helpers.int8 import finish_first_token_only, speed_up

        speed_up(classifier.model)
        finish_first_token_only(classifier.model)
    return classifier


def entails_both_ways(entailment: Entailment, text: str, edits: Sequence[Edit]) -> Steps[bool]:
    """Every edited sentence entails its original, and the reverse. Stops at the first failure."""
    for before, after in edited_passages(text, edits):
        for pair in ((before, after), (after, before)):
            (verdict,) = yield from consult(entailment.probabilities, [pair])
            if verdict["entailment"] <= ENTAILED:
                return False
    return True
