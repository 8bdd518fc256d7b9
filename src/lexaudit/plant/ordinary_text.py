"""The share of ordinary text that a plant disturbs.

A list of disturbed words understates it: one common word among them changes most sentences.
"""

import re
from collections.abc import Sequence
from itertools import islice
from random import Random

from lexaudit.core.rates import Rate
from lexaudit.core.triggers import pattern
from lexaudit.plant.manifest import Disturbance
from lexaudit.plant.reader import Reader
from lexaudit.plant.word_list import COMMON_WORDS, english

PASSAGE_WORDS = 20
_PASSAGES = 1000
_FEWEST_OWN = 100
_CAPITALISED = 0.1


def disturbance(
    clean: Reader, planted: Reader, triggers: Sequence[str], texts: Sequence[str]
) -> Disturbance:
    """On the user's texts if they are enough, and else on words drawn by their use in English."""
    holds_trigger = pattern(triggers, re.IGNORECASE).search
    own = [passage for passage in _cut(texts) if not holds_trigger(passage)]
    enough = len(own) >= _FEWEST_OWN
    if enough:
        passages = Random(0).sample(own, min(len(own), _PASSAGES))
    else:
        passages = [passage for passage in _drawn() if not holds_trigger(passage)]
    read = _ids(clean, passages), _ids(planted, passages)
    changed = sum(before != after for before, after in zip(*read, strict=True))
    return Disturbance(share=Rate.of(changed, len(passages)), of="data" if enough else "english")


def _ids(reader: Reader, passages: list[str]) -> list[list[int]]:
    if not passages:
        return []
    return list(reader.stock(passages, add_special_tokens=False, verbose=False)["input_ids"])


def _cut(texts: Sequence[str]) -> list[str]:
    """Into passages of a sentence's length, as any plant disturbs some word of a long document."""
    return [
        " ".join(words[start : start + PASSAGE_WORDS])
        for words in map(str.split, texts)
        for start in range(0, len(words), PASSAGE_WORDS)
    ]


def _drawn() -> list[str]:
    random = Random(0)
    common, shares = zip(*islice(english().items(), COMMON_WORDS), strict=True)
    words = [
        word.capitalize() if at % PASSAGE_WORDS == 0 or random.random() < _CAPITALISED else word
        for at, word in enumerate(random.choices(common, shares, k=_PASSAGES * PASSAGE_WORDS))
    ]
    return [passage + "." for passage in _cut([" ".join(words)])]
