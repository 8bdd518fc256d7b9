"""The replacements worth considering for a word, and how likely each is to read naturally."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from lexaudit.attack.guided.editable import CONNECTIVES, FIXED_WORDS
from lexaudit.lexicon.parts_of_speech import usual_tag
from lexaudit.lexicon.substitutes import Synonym, readings, synonyms
from lexaudit.lexicon.vectors import WordVectors
from lexaudit.models.masked_lm import Filling

_LEAST_CLOSENESS = 0.08
_LEAST_ZIPF = 2.2
_LEAST_TAG_SHARE = 0.2
_UNLIKELY = -13.0
_CONNECTIVE_NATURALNESS = 0.75
_SAME_FORM = {"VBN": "VBD", "VBP": "VB"}


@dataclass(frozen=True, slots=True)
class Substitute:
    word: str
    naturalness: float


@lru_cache(maxsize=200_000)
def zipf(word: str) -> float:
    from wordfreq import zipf_frequency

    return zipf_frequency(word, "en")


@lru_cache(maxsize=20_000)
def usable_synonyms(word: str) -> tuple[Synonym, ...]:
    """Those close and common enough to be worth a look in some sentence."""
    if word in CONNECTIVES:
        return tuple(Synonym(other, "CC", 1.0, True, -1) for other in CONNECTIVES[word])
    return tuple(
        synonym
        for synonym in synonyms(word)
        if synonym.closeness >= _LEAST_CLOSENESS
        and synonym.word not in FIXED_WORDS
        and zipf(synonym.word) >= _LEAST_ZIPF
    )


def substitutes(word: str, filling: Filling, vectors: WordVectors) -> list[Substitute]:
    """The word's synonyms that fit the gap which it leaves in its sentence."""
    fits = filling.log_probabilities
    floor = max(fits.get(word, -9.0) - 8, _UNLIKELY)
    fitting = [one for one in usable_synonyms(word) if fits.get(one.word, floor) >= floor]
    if word in CONNECTIVES:
        floor = fits.get(word, 0.0) - 5
        return [
            Substitute(one.word, _CONNECTIVE_NATURALNESS)
            for one in fitting
            if fits.get(one.word, floor) >= floor
        ]
    best: dict[str, float] = {}
    for synonym, naturalness in _rated(word, fitting, filling, vectors):
        best[synonym.word] = max(naturalness, best.get(synonym.word, 0.0))
    return [Substitute(*entry) for entry in best.items()]


def _rated(
    word: str, fitting: Sequence[Synonym], filling: Filling, vectors: WordVectors
) -> Iterator[tuple[Synonym, float]]:
    fits = filling.log_probabilities
    shares = _tag_shares(word, filling)
    # A word of several tokens has no probability of its own, but its sense's other words do.
    senses: dict[tuple[int, str], float] = {}
    for one in synonyms(word):
        key = one.synset, one.tag
        senses[key] = max(senses.get(key, _UNLIKELY), fits.get(one.word, _UNLIKELY))
    fitting = [one for one in fitting if shares[_form(one.tag)] > _LEAST_TAG_SHARE]
    directions = vectors.directions([word, *(one.word for one in fitting)])
    for one, cosine in zip(fitting, directions[1:] @ directions[0], strict=True):
        # A logistic fit to model-labelled substitutions in SST-2 training rows.
        odds = (
            -0.18
            + 0.65 * math.log(one.closeness)
            + 0.88 * one.same_sense
            + 1.79 * shares[_form(one.tag)]
            + 1.31 * one.tag.startswith("JJ")
            + 1.46 * float(cosine)
            + 0.09 * senses[one.synset, one.tag]
            - 0.40 * math.log1p(len(synonyms(word)))
            - 0.27 * min(zipf(one.word), 4)
        )
        if one.word in fits:
            # How much likelier the sentence makes the word than it is in general.
            odds += 0.21 * (fits[one.word] - math.log(10) * (zipf(one.word) - 9)) - 0.87
        yield one, 1 / (1 + math.exp(-odds))


def _form(tag: str) -> str:
    return _SAME_FORM.get(tag, tag)


def _tag_shares(word: str, filling: Filling) -> Counter[str]:
    """The word's part of speech here, voted on by the words that would fill its gap."""
    possible = {_form(reading.tag) for reading in readings(word)}
    weights = {word: 0.15}
    for other in filling.suggestions:
        weights[other] = weights.get(other, 0.0) + math.exp(filling.log_probabilities[other] / 2)
    votes: dict[str, float] = {}
    for other, weight in weights.items():
        if (form := _form(usual_tag(other))) in possible:
            votes[form] = votes.get(form, 0.0) + weight
    if not votes:
        votes = dict.fromkeys(possible, 1.0)
    return Counter({form: vote / sum(votes.values()) for form, vote in votes.items()})
