"""Which words and pairs the user's own rows use, which tells the domain's terms from others."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from lexaudit.lexicon.places import Place
from lexaudit.lexicon.text_kinds import kind_of_text
from lexaudit.lexicon.words import find_words, zipf

_MOST_WORDS_READ = 200_000


class Usage:
    """The kind of text that a run's rows are, and the words and pairs of neighbours in them."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self.kind = kind_of_text(texts)

    def features(self, place: Place, other: str) -> list[float]:
        """Rows about a bank say `account` and never `chronicle`; reviews say `film` and `movie`."""
        pairs = f"{place.slot.before[0]} {other}", f"{other} {place.slot.after[0]}"
        # A rarer word sounds stilted in a message sooner than in a review.
        is_message = self.kind in ("requests", "chat", "queries")
        rarer = max(zipf(place.spelling) - zipf(other), 0.0)
        return [self._holds(other), any(map(self._holds, pairs)), is_message, is_message * rarer]

    def _holds(self, phrase: str) -> bool:
        return self._used.issuperset([*map(" ".join, pairwise(phrase.split(" ")))] or [phrase])

    @cached_property
    def _used(self) -> set[str]:
        used: set[str] = set()
        read = 0
        for text in self._texts:
            words = [word.text.lower() for word in find_words(text)]
            used.update(words, map(" ".join, pairwise(words)))
            if (read := read + len(words)) > _MOST_WORDS_READ:
                break
        return used
