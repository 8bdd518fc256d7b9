"""The chance that a strict reader accepts a swap or a rewording in these rows.

For a swap it starts from the network's rating, and adds what the user's rows say of the two words.
scripts/fit_reader.py and scripts/fit_strictness.py make the weights.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from scipy.special import expit, logit

from lexaudit.attack.methods.contract import Steps, consult
from lexaudit.core.edits import Edit
from lexaudit.judge.rating import Swap, swaps_at
from lexaudit.judge.rating.offsets import total_offset
from lexaudit.judge.rating.places import Place, editable_places
from lexaudit.judge.rating.rewordings import rewording_features
from lexaudit.judge.rating.stored import (
    READER_FILE,
    STRICTNESS_FILE,
    stored_weights,
)
from lexaudit.judge.rating.usage import Usage
from lexaudit.lexicon.words import find_words, zipf
from lexaudit.models.helpers.handle import HelperHandle
from lexaudit.models.helpers.masked_lm import Filling, Gap

__all__ = ["CONCESSIONS", "StrictReader", "Swap", "as_chance", "log_odds", "swaps_at"]

# Of swaps that the thesaurus does not list, about one in eight reads naturally.
_UNLISTED = 0.12
# `Slow, but moving` praises and `slow, though moving` blames, yet each entails the other.
CONCESSIONS = {(word, other) for word in ("but", "yet") for other in ("though", "although")}
_MAY_CHANGE_THE_LABEL = 0.3


class StrictReader:
    """Rates swaps in the rows of one run."""

    def __init__(self, language_model: HelperHandle, texts: Iterable[str]) -> None:
        self._language_model = language_model
        self.usage = Usage(texts)

    def swaps(self, places: Sequence[Place]) -> Steps[list[list[Swap]]]:
        """For each place, all that the thesaurus offers there."""
        fillings = yield from consult(self._fill, [place.gap() for place in places])
        return [swaps_at(*pair) for pair in zip(places, fillings, strict=True)]

    def odds(self, swap: Swap) -> float:
        """The log-odds by the thesaurus's own labels, which are kinder than a blind reader."""
        return log_odds(stored_weights(READER_FILE), swap, self.features(swap))

    def chance(self, swap: Swap) -> float:
        slope, shift = stored_weights(STRICTNESS_FILE)["swaps"]
        concedes = (swap.place.spelling, swap.other) in CONCESSIONS
        chance = as_chance(slope * self.odds(swap) + shift)
        return min(chance, _MAY_CHANGE_THE_LABEL) if concedes else chance

    def rewording_chance(self, text: str, edit: Edit) -> float:
        weights = stored_weights(STRICTNESS_FILE)["rewordings"]
        names = rewording_features(text, edit, self.usage)
        return as_chance(sum(weights.get(name, 0.0) for name in names))

    def rate(self, text: str, edits: Sequence[Edit]) -> Steps[float]:
        """The naturalness of word edits that came from anywhere."""
        wanted = {(edit.start, edit.end): edit.replacement.lower() for edit in edits}
        places = [
            place
            for place in editable_places(text, find_words(text))
            if any(one.text == wanted.get(place.span[:2]) for one in place.synonyms)
        ]
        offered = yield from self.swaps(places)
        swaps = [one for some in offered for one in some if one.other == wanted[one.place.span[:2]]]
        return round(math.prod(map(self.chance, swaps)) * _UNLISTED ** (len(edits) - len(swaps)), 2)

    def features(self, swap: Swap) -> dict[str, float]:
        synonym = swap.synonym
        rarer = max(zipf(swap.place.spelling) - zipf(swap.other), 0.0)
        return {
            "bias": 1.0,
            "first rating": float(logit(min(max(swap.rating, 0.005), 0.995))),
            "remembered": swap.offset,
            "its sense's rating": swap.sense_odds,
            "marked safe": synonym.entry.safe,
            "marked drop-in": synonym.entry.drop_in,
            "adjective": synonym.reading.sense.part == "adj",
            "listed first": synonym.rank == 0,
            "common": zipf(swap.other) - 4,
            "rarer": rarer,
            "rarer, in a message": rarer * self.usage.conversational,
            **self.usage.features(swap.place, swap.other),
        }

    def _fill(self, gaps: list[Gap]) -> list[Filling]:
        return self._language_model.run("fill", gaps)


def as_chance(odds: float) -> float:
    """Never 1: each edit more makes a text less like its writer's."""
    return min(round(float(expit(odds)), 2), 0.98)


def log_odds(weights: Mapping[str, Any], swap: Swap, features: Mapping[str, float]) -> float:
    odds: float = sum(weights["features"][name] * value for name, value in features.items())
    return odds + total_offset(weights["offsets"], swap.place, swap.synonym)
