"""The chance that a careful reader accepts a substitute in its place.

A small network, plus an offset for each word and pair that was labelled.
scripts/fit_naturalness.py makes the weights.
"""

import json
import lzma
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from scipy.special import expit

from lexaudit.attack.methods.guided.editable import Place
from lexaudit.attack.methods.guided.naturalness.features import features
from lexaudit.lexicon.slots import tag_of
from lexaudit.lexicon.substitutes import Synonym
from lexaudit.models.helpers.masked_lm import Filling

WEIGHTS_FILE = "weights.json.xz"


def naturalness(place: Place, filling: Filling | None = None) -> dict[str, float]:
    """By replacement. Without a `filling` it is a rougher guess, at no cost in model time."""
    if not place.synonyms:
        return {}
    weights = _weights()
    hidden = np.maximum(features(place, filling) @ weights["hidden"] + weights["hidden_bias"], 0)
    offsets = [
        sum(weights["offsets"].get(key, 0.0) for key in offset_keys(place, one))
        for one in place.synonyms
    ]
    # Rounded, since the language model's last bits vary with the rest of its batch.
    chances = expit(hidden @ weights["output"] + weights["output_bias"] + offsets).round(2)
    best: dict[str, float] = {}
    for one, chance in zip(place.synonyms, chances.tolist(), strict=True):
        best[one.text] = max(chance, best.get(one.text, 0.0))
    return best


def offset_keys(place: Place, synonym: Synonym) -> tuple[str, ...]:
    part, head, other = synonym.reading.sense.part, synonym.reading.lemma, synonym.entry.text
    sense = f"{part}|{head}|{synonym.reading.sense.entries[0].text}"
    return (
        f"{part}|{head}>{other}",
        f"{part}>{other}",
        sense,
        f"{sense}|{tag_of(place.slot.after[0])[:2]}",
    )


@cache
def _weights() -> dict[str, Any]:
    stored = json.loads(lzma.decompress((files(__name__) / WEIGHTS_FILE).read_bytes()))
    return {name: part if name == "offsets" else np.array(part) for name, part in stored.items()}
