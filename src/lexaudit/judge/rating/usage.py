"""Which words and pairs the user's own rows use, which tells the domain's terms from others."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from lexaudit.judge.rating.places import Place
from lexaudit.lexicon.rewording.framing import are_conversational
from lexaudit.lexicon.words import find_words

_MOST_WORDS_READ = 200_000
_CHAT = re.compile(r"\b(?:u|ur|lol|haha|pls|plz|gonna|wanna)\b|\.\.|[:;]-?[)(]", re.IGNORECASE)


class Usage:
    """For each word and each pair of neighbours, the number of rows that hold it."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._rows: Counter[str] = Counter()
        count, read = 0, []
        for text in texts:
            words = [word.text.lower() for word in find_words(text)]
            self._rows.update({*words, *map(" ".join, pairwise(words))})
            count += len(words)
            read.append(text)
            if count > _MOST_WORDS_READ:
                break
        self.conversational = are_conversational(read)
        self.chatty = self.conversational and 10 * sum(map(bool, map(_CHAT.search, read))) > len(
            read
        )
        """Whether they are messages between friends, rather than requests to a service."""

    def features(self, place: Place, other: str) -> dict[str, float]:
        """Rows about a bank say `account` and never `chronicle`; reviews say `film` and `movie`."""
        pairs = f"{place.slot.before[0]} {other}", f"{other} {place.slot.after[0]}"
        return {
            "the rows use it": self._count(other) > 0,
            "the rows use it here": any(map(self._count, pairs)),
        }

    def _count(self, phrase: str) -> int:
        pairs = list(map(" ".join, pairwise(phrase.split(" "))))
        return min(self._rows[one] for one in pairs or [phrase])
