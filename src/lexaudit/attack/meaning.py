"""The meaning check: two-way entailment on the edited sentences."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from lexaudit.attack.search import Steps, consult
from lexaudit.core.edits import Edit
from lexaudit.core.errors import InputError
from lexaudit.lexicon.sentences import edited_passages

if TYPE_CHECKING:
    from lexaudit.models.huggingface import HuggingFaceClassifier

DEFAULT_MEANING_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
ENTAILED = 0.5


class Entailment:
    """A natural-language-inference model, loaded on first use."""

    def __init__(self, model: str = DEFAULT_MEANING_MODEL) -> None:
        self.model = model

    def probabilities(self, pairs: list[tuple[str, str]]) -> list[dict[str, float]]:
        """`entailment`, `neutral` and `contradiction` for each (premise, hypothesis)."""
        return [
            {label.lower(): value for label, value in answer.probabilities.items()}
            for answer in self._classifier.predict(pairs)
        ]

    @cached_property
    def _classifier(self) -> "HuggingFaceClassifier":
        from lexaudit.models.huggingface import HuggingFaceClassifier

        classifier = HuggingFaceClassifier.load(self.model)
        if "entailment" not in (label.lower() for label in classifier.labels):
            raise InputError(f"{self.model} has no entailment class; choose an NLI model.")
        return classifier


def entails_both_ways(entailment: Entailment, text: str, edits: Sequence[Edit]) -> Steps[bool]:
    """Every edited sentence entails its original, and the reverse. Stops at the first failure."""
    for before, after in edited_passages(text, edits):
        for pair in ((before, after), (after, before)):
            (verdict,) = yield from consult(entailment.probabilities, [pair])
            if verdict["entailment"] <= ENTAILED:
                return False
    return True
