"""The rating of word-score's flips."""

from collections.abc import Iterable, Sequence

from lexaudit.attack.methods.contract import Steps
from lexaudit.core.edits import Edit
from lexaudit.judge.rating.rater import Rater
from lexaudit.models.helpers.handle import HelperHandle


class StrictReader:
    def __init__(self, language_model: HelperHandle, texts: Iterable[str]) -> None:
        self._rater = Rater(list(texts), language_model, None)

    def rate(self, text: str, edits: Sequence[Edit]) -> Steps[float]:
        yield from ()
        return self._rater.rate([(text, edits)], "everyday")[0].chance
