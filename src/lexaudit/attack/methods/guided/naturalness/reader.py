"""The chance that a strict reader accepts a swap in these rows.

It starts from the network's rating, and adds what the user's own rows say of the two words.
scripts/fit_reader.py makes the weights.
"""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from scipy.special import expit, logit

from lexaudit.attack.methods.guided.editable import Place, editable_places
from lexaudit.attack.methods.guided.naturalness import naturalness
from lexaudit.attack.methods.guided.naturalness.usage import Usage
from lexaudit.attack.search import Steps, consult
from lexaudit.core.edits import Edit
from lexaudit.lexicon.substitutes import Synonym
from lexaudit.lexicon.words import find_words, zipf
from lexaudit.models.helpers.handle import HelperHandle
from lexaudit.models.helpers.masked_lm import Filling, Gap

READER_FILE = "reader.json"
# Of swaps that the thesaurus does not list, about one in eight reads naturally.
_UNLISTED = 0.12
# `Slow, but moving` praises and `slow, though moving` blames, yet each entails the other.
CONCESSIONS = {(word, other) for word in ("but", "yet") for other in ("though", "although")}
_MAY_CHANGE_THE_LABEL = 0.3


@dataclass(frozen=True)
class Swap:
    """A substitute in its place, with the naturalness model's first rating."""

    place: Place
    other: str
    rating: float

    @property
    def synonym(self) -> Synonym:
        """In the commonest of the senses that offer it."""
        offered = (one for one in self.place.synonyms if one.text == self.other)
        return max(offered, key=lambda one: one.reading.sense.share)


class StrictReader:
    """Rates swaps in the rows of one run."""

    def __init__(self, language_model: HelperHandle, texts: Iterable[str]) -> None:
        self._language_model = language_model
        self.usage = Usage(texts)

    def swaps(self, places: Sequence[Place]) -> Steps[list[list[Swap]]]:
        """For each place, all that the thesaurus offers there."""
        fillings = yield from consult(self._fill, [place.gap() for place in places])
        return [swaps_at(*pair) for pair in zip(places, fillings, strict=True)]

    def chance(self, swap: Swap) -> float:
        odds = log_odds(_weights(), swap, self.features(swap))
        concedes = (swap.place.spelling, swap.other) in CONCESSIONS
        ceiling = _MAY_CHANGE_THE_LABEL if concedes else 0.98
        return min(round(float(expit(odds)), 2), ceiling)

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
            "marked safe": synonym.entry.safe,
            "adjective": synonym.reading.sense.part == "adj",
            "listed first": synonym.rank == 0,
            "common": zipf(swap.other) - 4,
            "rarer": rarer,
            "rarer, in a message": rarer * self.usage.conversational,
            **self.usage.features(swap.place, swap.other),
        }

    def _fill(self, gaps: list[Gap]) -> list[Filling]:
        return self._language_model.run("fill", gaps)


def swaps_at(place: Place, filling: Filling | None = None) -> list[Swap]:
    return [Swap(place, *rated) for rated in naturalness(place, filling).items()]


def offset_names(swap: Swap) -> tuple[str, str]:
    """Labelled pairs and heads have offsets of their own."""
    synonym = swap.synonym
    return f"{synonym.reading.lemma}>{synonym.entry.text}", f"{synonym.reading.lemma}>"


def log_odds(weights: Mapping[str, float], swap: Swap, features: Mapping[str, float]) -> float:
    odds = sum(weights[name] * value for name, value in features.items())
    return odds + sum(weights.get(name, 0.0) for name in offset_names(swap))


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads((files(__package__) / READER_FILE).read_bytes()))
