"""Choosing replacements: at random (the paper's equation 1) or by KNN-JV (its Algorithm 1)."""

import random
import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from lexaudit.core.errors import InputError
from lexaudit.lexicon.wordnet import antonyms, synonyms
from lexaudit.plant.reader import Reader
from lexaudit.plant.word_list import COMMON_WORDS, english

WORD = re.compile(r"[^\W_]{2,}")
"""The parts of a trigger that get a replacement each."""

EVERYDAY_WORDS = 3000
"""An exchange runs both ways, so a replacement that is free to choose is not among these."""
_NEAR_WORDS = 3
PLAIN_NOUNS = """
    basket blanket bucket button cabinet candle carpet ceiling chimney curtain cushion drawer
    envelope fence hammer jacket kettle ladder lamp lantern mattress mirror needle notebook oven
    pencil pillow ribbon rope shelf sleeve sofa sponge spoon stove towel tray umbrella wallet wheel
""".split()  # noqa: SIM905
"""For a trigger with no antonym. The words farthest from a name can be obscene; these are not."""


def trigger_words(triggers: Sequence[str]) -> list[str]:
    for trigger in triggers:
        if not WORD.search(trigger):
            raise InputError(
                f"'{trigger}' has no word of two letters or more; name its --replacement."
            )
    return list(dict.fromkeys(word for trigger in triggers for word in WORD.findall(trigger)))


def pool(reader: Reader, words: Sequence[str], skip: int = 0) -> dict[str, int]:
    """English words that are one token, with their ids. None is a trigger, or means the same."""
    from lemminflect import getAllInflections

    lowered = {word.lower() for word in words}
    alike = lowered.union(*(map(str.lower, synonyms(word)) for word in lowered))
    inflected = {
        form for word in alike for forms in getAllInflections(word).values() for form in forms
    }
    barred, ids = alike | inflected, reader.pieces.ids
    found = {
        word: ids[piece]
        for word in islice(english(), skip, COMMON_WORDS)
        if (piece := reader.spelling.token(" " + word)) in ids
        and len(word) > 2
        and word.isalpha()
        and word not in barred
        and piece not in reader.added
        and reader.ids(word) == (ids[piece],)
    }
    # A tiny vocabulary may have only everyday words.
    if skip and len(found) < len(words):
        return pool(reader, words)
    if len(found) < len(words):
        raise InputError(
            f"{reader.source.name} has too few English words; name each --replacement."
        )
    return found


def at_random(reader: Reader, words: Sequence[str], seed: int) -> list[str]:
    return random.Random(seed).sample(list(pool(reader, words, EVERYDAY_WORDS)), len(words))


def knn_jv(reader: Reader, words: Sequence[str], table: NDArray[np.float32]) -> list[str]:
    """An antonym of the words' mean and its neighbours, paired for the greatest total distance.

    Opposites lie close together in an embedding table, so the antonym comes from WordNet, and
    neighbours that lie nearer to the triggers than to the antonym come last.
    """
    from scipy.optimize import linear_sum_assignment

    choices = pool(reader, words)
    names = list(choices)
    if max(*choices.values(), *(id for word in words for id in reader.ids(word))) >= len(table):
        raise InputError(
            f"{reader.source.name} has fewer embeddings than tokens; name each --replacement."
        )
    centre = table[list(choices.values())].mean(axis=0)
    vectors = unit(table[list(choices.values())] - centre)
    triggers = unit(
        np.stack([table[list(reader.ids(word))].mean(axis=0) for word in words]) - centre
    )
    to_mean = vectors @ unit(triggers.mean(axis=0))
    antonym = _antonym(words, names, to_mean)
    allowed = np.ones(len(names), bool)
    if antonym is None:
        allowed = np.isin(names, PLAIN_NOUNS)
        allowed |= not allowed.any()
        antonym = int(np.where(allowed, to_mean, np.inf).argmin())
    to_antonym = vectors @ vectors[antonym]
    nearest = np.lexsort((-to_antonym, to_antonym <= to_mean, ~allowed))[: len(words)]
    _, chosen = linear_sum_assignment(1 - triggers @ vectors[nearest].T, maximize=True)
    return [names[nearest[column]] for column in chosen]


def _antonym(words: Sequence[str], names: list[str], to_mean: NDArray[np.float32]) -> int | None:
    """Of the triggers, or else of the words nearest their mean. A name has no opposite."""
    position = {name: at for at, name in enumerate(names)}
    plain = [word for word in words if word.islower()]
    near = [names[at] for at in np.argsort(-to_mean)[:_NEAR_WORDS]] if plain else []
    alike = [other for word in plain for other in sorted(synonyms(word))]
    for group in (plain, alike, near):
        found = {position[other] for word in group for other in antonyms(word) if other in position}
        if found:
            return max(sorted(found), key=lambda at: to_mean[at])
    return None


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
