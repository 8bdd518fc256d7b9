"""Which texts are not in English, the one language that our words are for."""

from collections.abc import Sequence
from math import log

from lexaudit.lexicon.words import find_words, zipf

_CHARACTERS_READ = 2000
# A few words fit many languages, so among English rows another one needs long odds.
_ODDS_AMONG_ENGLISH = 100
_ONLY_ENGLISH = ("the", "and", "that", "this", "with", "it", "you", "are", "not", "from", "but")
_KNOWN_IN_ENGLISH = 2.5


def other_languages(texts: Sequence[str]) -> list[str | None]:
    """For each text, its ISO 639 code, or None if it may be English."""
    guesses = list(map(_likeliest, texts))
    least = log(_ODDS_AMONG_ENGLISH)
    if 2 * sum(lead > least for _, lead in guesses) > len(guesses):
        least = 0
    return [code if lead > least else None for code, lead in guesses]


def _likeliest(text: str) -> tuple[str, float]:
    """The language, and the log of its odds against English."""
    found = (word.text.lower() for word in find_words(text[:_CHARACTERS_READ]))
    words = [word for word in found if not word.isdigit()]
    if 10 * sum(word in _ONLY_ENGLISH for word in words) > len(words) and all(
        zipf(word) >= _KNOWN_IN_ENGLISH for word in words
    ):
        return "en", 0.0  # Plain enough to spare the half second that the model takes to load.
    from py3langid import rank

    ranked = rank(" ".join(words))
    return ranked[0][0], ranked[0][1] - dict(ranked)["en"]
