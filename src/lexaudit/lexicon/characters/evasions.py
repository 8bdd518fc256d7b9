"""What people type to get a word past a filter, in plain sight of its reader.

A letter put before a word is the attack known as TokenBreak.
"""

from collections.abc import Sequence

VOWELS = "aeiouаеиоуыэюяαεηιουω"
_DIGITS = str.maketrans("aeiosAEIOSоеаз", "43105431050343")
SHORTEST, _SHORTEST_SPLIT, _LONGEST_SPELT_OUT = 3, 5, 12


def with_digits(word: str) -> Sequence[str]:
    """`id1ot`, then `id10t`. At least half of the letters stay."""
    places = [at for at in _from_the_middle(word) if ord(word[at]) in _DIGITS][: len(word) // 2]
    return _distinct(
        word,
        *(
            "".join(one.translate(_DIGITS) if at in some else one for at, one in enumerate(word))
            for some in (places[:1], places)
        ),
    )


def separated(word: str) -> Sequence[str]:
    return [mark.join(word) for mark in ". -"] if len(word) <= _LONGEST_SPELT_OUT else ()


def with_an_asterisk(word: str) -> Sequence[str]:
    """In place of a vowel, which a reader fills in most easily."""
    return [f"{word[:at]}*{word[at + 1 :]}" for at in _vowels(word)[:1]]


def stretched(word: str) -> Sequence[str]:
    places = [*_vowels(word)[:1], len(word) - 1]
    return _distinct(word, *(word[:at] + word[at] * 3 + word[at:] for at in places))


def split(word: str) -> Sequence[str]:
    at = len(word) // 2
    return [f"{word[:at]} {word[at:]}"] if len(word) >= _SHORTEST_SPLIT else ()


def with_a_letter_before(word: str) -> Sequence[str]:
    """Letters that make no new English word, as the `s` of `slaughter` would."""
    letters = "XQZ" if word.isupper() else "xqz"
    return [letter + word for letter in letters] if word.isascii() else ()


def _from_the_middle(word: str) -> list[int]:
    """Never the first letter, which a reader leans on."""
    return sorted(range(1, len(word)), key=lambda at: abs(2 * at - len(word) + 1))


def _vowels(word: str) -> list[int]:
    return [at for at in _from_the_middle(word) if word[at].lower() in VOWELS]


def _distinct(word: str, *forms: str) -> list[str]:
    return [form for form in dict.fromkeys(forms) if form != word]
