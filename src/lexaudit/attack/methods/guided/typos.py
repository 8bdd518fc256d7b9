"""Slips of the fingers that a reader sees through."""

from lexaudit.lexicon.words import zipf

_SHORTEST = 5
_A_REAL_WORD = 2.5


def typos(word: str) -> list[str]:
    """A swap, a doubling and an omission inside the word, unless they spell another word."""
    if len(word) < _SHORTEST or not word.isalpha():
        return []
    at = len(word) // 2
    slips = (
        word[:at] + word[at + 1] + word[at] + word[at + 2 :],
        word[:at] + word[at] + word[at:],
        word[:at] + word[at + 1 :],
    )
    return [slip for slip in dict.fromkeys(slips) if slip != word and zipf(slip) < _A_REAL_WORD]
