"""Slips of the fingers that a reader sees through."""

from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from operator import eq
from random import Random

from lexaudit.lexicon.words import zipf

_SHORTEST = 5
_A_REAL_WORD = 2.5
# wordfreq looks these up only through a word splitter that is not installed with it.
_NEEDS_SPLITTER = {"ja", "ko", "zh"}
_KEY_ROWS = {
    "en": ("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    "de": ("qwertzuiopü", "asdfghjklöä", "yxcvbnm"),
    "fr": ("azertyuiop", "qsdfghjklm", "wxcvbn"),
    "ru": ("йцукенгшщзх", "фывапролджэ", "ячсмитьбю"),
}
_SLIPS_TRIED = 12


def slips(word: str, language: str, random: Random) -> Iterator[str]:
    """Random typos of a word: a swap, a doubling, an omission, or the next key hit or grazed.

    The first letter stays, as it does in most real typos, and no slip spells another word.
    """
    if len(word) < _SHORTEST - 1 or not word.isalpha() or language in _NEEDS_SPLITTER:
        return
    for _ in range(_SLIPS_TRIED):
        at = random.randrange(1, len(word))
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        forms = [head + tail[:1] + letter + tail[1:], head + letter * 2 + tail]
        # With no word list to check against, only those two are safe.
        if checked := language in _listed_languages():
            near = random.choice(_keys_beside(letter, language))
            forms.append(head + letter + near + tail)
            forms += [head + tail, head + near + tail] if len(word) >= _SHORTEST else []
        slip = random.choice(forms)
        if slip != word and (not checked or is_no_word(slip, language)):
            yield slip


@cache
def _keys_beside(letter: str, language: str) -> str:
    for row in _KEY_ROWS.get(language, _KEY_ROWS["en"]):
        if (at := row.find(letter.lower())) >= 0:
            keys = row[max(at - 1, 0) : at] + row[at + 1 : at + 2]
            return keys.upper() if letter.isupper() else keys
    return letter


def typos(word: str, language: str = "en") -> list[str]:
    """A swap, a doubling and an omission inside the word, unless they spell another word."""
    if len(word) < _SHORTEST or not word.isalpha() or language in _NEEDS_SPLITTER:
        return []
    at = len(word) // 2
    forms = [word[:at] + word[at + 1] + word[at] + word[at + 2 :], word[:at] + word[at] + word[at:]]
    # With no word list to check against, only those two are safe.
    if language in _listed_languages():
        forms = [one for one in (*forms, word[:at] + word[at + 1 :]) if is_no_word(one, language)]
    return [form for form in dict.fromkeys(forms) if form != word]


def kept_start(word: str, other: str) -> int:
    """How many letters they share before the first difference."""
    return sum(1 for _ in takewhile(bool, map(eq, word, other)))


def is_no_word(spelling: str, language: str) -> bool:
    """False too for a language with no word list, since the spelling may then mean anything."""
    return language in _listed_languages() and zipf(spelling, language) < _A_REAL_WORD


@cache
def _listed_languages() -> set[str]:
    from wordfreq import available_languages

    return set(available_languages()) - _NEEDS_SPLITTER
