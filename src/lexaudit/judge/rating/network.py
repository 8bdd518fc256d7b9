"""A small network that scores the thesaurus's substitutes for a word where it stands."""

import json
import lzma
from functools import cache
from importlib.resources import files

import numpy as np

from lexaudit.judge.rating.swap_features import features, offset_keys
from lexaudit.judge.rating.usage import Usage
from lexaudit.lexicon.places import Place
from lexaudit.models.decision import Floats
from lexaudit.models.helpers.masked_lm import Filling

NETWORK_FILE = files(__package__) / "network.json.xz"


def substitute_scores(place: Place, filling: Filling | None, usage: Usage) -> dict[str, float]:
    """Log-odds, each in the sense that scores best. Without a `filling` they are rougher."""
    if not place.synonyms:
        return {}
    layers, offsets = _stored()
    hidden = np.maximum(features(place, filling, usage) @ layers["hidden"] + layers["bias"], 0)
    best: dict[str, float] = {}
    for one, score in zip(place.synonyms, (hidden @ layers["output"]).tolist(), strict=True):
        score += sum(offsets.get(key, 0.0) for key in offset_keys(place, one))
        # Rounded, since the language model's last bits vary with the rest of its batch.
        best[one.text] = max(round(score, 1), best.get(one.text, -np.inf))
    return best


@cache
def _stored() -> tuple[dict[str, Floats], dict[str, float]]:
    stored = json.loads(lzma.decompress(NETWORK_FILE.read_bytes()))
    offsets = stored.pop("offsets")
    return {name: np.array(part) for name, part in stored.items()}, offsets
