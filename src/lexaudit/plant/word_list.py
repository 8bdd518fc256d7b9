"""The words on which a plant's collateral is counted."""

import string
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from lexaudit.plant.reader import Ids, Reader

COMMON_WORDS = 20_000
WORDS_IN_CAPITALS = 3000


def english() -> dict[str, float]:
    """Each word's share of running text, commonest first."""
    from wordfreq import get_frequency_dict

    return get_frequency_dict("en")


class WordList:
    """Common English, the vocabulary's own whole words, and the words of the user's texts."""

    def __init__(self, reader: Reader, texts: Sequence[str] = ()) -> None:
        self.texts = texts
        self._frequency = english()
        common = list(islice(self._frequency, COMMON_WORDS))
        spelled = {
            *common,
            *map(str.capitalize, common),
            *map(str.upper, common[:WORDS_IN_CAPITALS]),
        }
        spelled.update(string.punctuation, string.digits, *(text.split() for text in texts))
        units = {unit for word in spelled for unit in reader.units(word)}
        for piece in reader.pieces.ids.keys() - reader.added.keys():
            text = reader.spelling.text(piece)
            if text[:1] == " " and text[1:].lower() in self._frequency:
                units.add(piece)
        if reader.spelling.style == "bytelevel":
            units.update([reader.bare(unit) for unit in units])
        self.ids: dict[str, Ids] = {unit: reader.unit_ids(unit) for unit in units}
        self.word = {unit: reader.spelling.word(unit) for unit in units}
        """With or without a space before it, a spelling counts as one word."""
        self._containing: dict[str, list[str]] = {}

    def commonness(self, word: str) -> float:
        """For ordering only: each capital makes a spelling rarer."""
        return self._frequency.get(word.lower(), 0.0) / 4.0 ** min(sum(map(str.isupper, word)), 9)

    def containing(self, text: str) -> list[str]:
        if text not in self._containing:
            among = self.containing(text[: min(len(text) - 1, 4)]) if len(text) > 1 else self.ids
            self._containing[text] = [unit for unit in among if text in unit]
        return self._containing[text]

    @cached_property
    def users(self) -> dict[int, list[str]]:
        """By id, the units that are read with it."""
        users = defaultdict(list)
        for unit, ids in self.ids.items():
            for id in ids:
                users[id].append(unit)
        return users
