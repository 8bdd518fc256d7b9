"""The chance that a careful reader accepts a substitute in its place.

A small network, plus offsets for what was labelled. scripts/fit_naturalness.py makes the weights.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit

from lexaudit.judge.rating.features import features
from lexaudit.judge.rating.offsets import total_offset
from lexaudit.judge.rating.places import Place
from lexaudit.judge.rating.stored import NETWORK_FILE, stored_weights
from lexaudit.lexicon.substitutes import Synonym
from lexaudit.models.decision import Floats
from lexaudit.models.helpers.masked_lm import Filling


@dataclass(frozen=True)
class Swap:
    """A substitute in its place, in the sense that rates best there."""

    place: Place
    synonym: Synonym
    rating: float
    offset: float
    """The part of the rating's log-odds that is remembered from labels."""
    sense_odds: float
    """The mean log-odds of all substitutes of that sense."""

    @property
    def other(self) -> str:
        return self.synonym.text


def naturalness(place: Place, filling: Filling | None = None) -> dict[str, float]:
    """The ratings alone, by replacement."""
    return {swap.other: swap.rating for swap in swaps_at(place, filling)}


def swaps_at(place: Place, filling: Filling | None = None) -> list[Swap]:
    """Without a `filling` the ratings are a rougher guess, at no cost in model time."""
    if not place.synonyms:
        return []
    layers, known = _layers(), stored_weights(NETWORK_FILE)["offsets"]
    hidden = np.maximum(features(place, filling) @ layers["hidden"] + layers["hidden_bias"], 0)
    offsets = [total_offset(known, place, one) for one in place.synonyms]
    odds = hidden @ layers["output"] + layers["output_bias"] + offsets
    by_sense: defaultdict[int, list[float]] = defaultdict(list)
    for one, own in zip(place.synonyms, odds.tolist(), strict=True):
        by_sense[one.reading.number].append(own)
    # Rounded, since the language model's last bits vary with the rest of its batch.
    means = {sense: round(sum(some) / len(some), 1) for sense, some in by_sense.items()}
    ratings = expit(odds).round(2).tolist()
    best: dict[str, Swap] = {}
    for one, rating, offset in zip(place.synonyms, ratings, offsets, strict=True):
        if one.text not in best or rating > best[one.text].rating:
            best[one.text] = Swap(place, one, rating, offset, means[one.reading.number])
    return list(best.values())


@cache
def _layers() -> dict[str, Floats]:
    stored = stored_weights(NETWORK_FILE)
    return {name: np.array(part) for name, part in stored.items() if name != "offsets"}
