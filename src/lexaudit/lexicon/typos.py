"""Slips of the fingers that a reader sees through."""

from functools import cache

from lexaudit.lexicon.words import zipf

_SHORTEST = 5
_A_REAL_WORD = 2.5
# wordfreq looks these up only through a word splitter that is not installed with it.
_NEEDS_SPLITTER = {"ja", "ko", "zh"}


def typos(word: str, language: str = "en") -> list[str]:
    """A swap, a doubling and an omission inside the word, unless they spell another word."""
    if len(word) < _SHORTEST or not word.isalpha():
        return []
    at = len(word) // 2
    slips = (
        word[:at] + word[at + 1] + word[at] + word[at + 2 :],
        word[:at] + word[at] + word[at:],
        word[:at] + word[at + 1 :],
    )
    return [slip for slip in dict.fromkeys(slips) if slip != word and is_no_word(slip, language)]


def is_no_word(spelling: str, language: str) -> bool:
    """False too for a language with no word list, since the spelling may then mean anything."""
    return language in _listed_languages() and zipf(spelling, language) < _A_REAL_WORD


@cache
def _listed_languages() -> set[str]:
    from wordfreq import available_languages

    return set(available_languages()) - _NEEDS_SPLITTER
