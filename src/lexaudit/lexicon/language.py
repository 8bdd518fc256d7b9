"""Which texts are not in English, the one language that our words are for."""

from collections.abc import Sequence
from math import log

from lexaudit.lexicon.words import find_words

_CHARACTERS_READ = 2000
# A few words fit many languages, so among English rows another one needs long odds.
_ODDS_AMONG_ENGLISH = 100


def other_languages(texts: Sequence[str]) -> list[str | None]:
    """For each text, its ISO 639 code, or None if it may be English."""
    guesses = list(map(_likeliest, texts))
    least = log(_ODDS_AMONG_ENGLISH)
    if 2 * sum(lead > least for _, lead in guesses) > len(guesses):
        least = 0
    return [code if lead > least else None for code, lead in guesses]


def _likeliest(text: str) -> tuple[str, float]:
    """The language, and the log of its odds against English."""
    from py3langid import rank

    words = (word.text for word in find_words(text[:_CHARACTERS_READ]) if not word.text.isdigit())
    ranked = rank(" ".join(words).lower())
    return ranked[0][0], ranked[0][1] - dict(ranked)["en"]
