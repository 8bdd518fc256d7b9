"""Ways to change a word for a model and not for a reader, and how many a text can bear.

Look-alikes, invisible characters, reorderings and deletions are those of Boucher et al. 2022, "Bad
Characters: Imperceptible NLP Attacks".
"""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil

from lexaudit.core.edits import Edit
from lexaudit.lexicon.characters import evasions
from lexaudit.lexicon.characters.look_alikes import ALPHABETS, look_alikes, script_of

_LETTERS_FOR_EACH_UNSEEN, _LETTERS_FOR_EACH_EVASION, _LETTERS_FOR_EACH_SLIP = 10, 12, 30
_LETTERS_IN_A_WIDE_ONE = 3
_ACCENTS = "\u0301\u0300\u0302"


@dataclass(frozen=True)
class Disguise:
    """One way to write some letters, or a whole word, otherwise."""

    name: str
    kind: str
    forms: Callable[[str], Sequence[str]]
    letters: int = 1
    """How many it replaces, or 0 for the whole word."""
    before: int = 0
    after: int = 0
    """How many letters of the word must stand on each side of those."""


def _followed_by(mark: str, alphabets_only: bool = False) -> Callable[[str], Sequence[str]]:
    """A joiner shows in a script whose letters join, so it goes only into the plain alphabets."""
    return lambda letter: () if alphabets_only and not _in_alphabet(letter) else (letter + mark,)


def _reordered(pair: str) -> Sequence[str]:
    """Stored backwards, inside an override that draws them from right to left."""
    if _in_alphabet(pair[0]) or is_wide(pair[0]):
        return (f"\u202e{pair[::-1]}\u202c",)
    return ()


def _other_width(letter: str) -> Sequence[str]:
    return _width_forms().get(letter, ())


@cache
def _width_forms() -> dict[str, tuple[str]]:
    """Full-width digits and Latin letters, and half-width katakana, by their usual form."""
    forms = map(chr, (*range(0xFF10, 0xFF1A), *range(0xFF21, 0xFF5B), *range(0xFF71, 0xFF9E)))
    return {unicodedata.normalize("NFKC", form): (form,) for form in forms}


def _other_accent(letter: str) -> Sequence[str]:
    bare, *marks = list(unicodedata.normalize("NFD", letter))
    if bare.lower() not in evasions.VOWELS:
        return ()
    return (bare,) if marks else [unicodedata.normalize("NFC", bare + one) for one in _ACCENTS]


def _has_accent(letter: str) -> bool:
    return not unicodedata.is_normalized("NFD", letter)


def _in_alphabet(letter: str) -> bool:
    return script_of(letter) in ALPHABETS


def _of_a_word(kind: str, forms: Callable[[str], Sequence[str]]) -> Disguise:
    def of_plain_words(word: str) -> Sequence[str]:
        fits = len(word) >= evasions.SHORTEST and word.isalpha() and _in_alphabet(word[0])
        return forms(word) if fits else ()

    return Disguise(kind, kind, of_plain_words, letters=0)


WIDTH = Disguise("width", "width", _other_width)
DROPPED_ACCENT = Disguise(
    "dropped accent", "accent", lambda letter: _other_accent(letter) if _has_accent(letter) else ()
)
JOINED = Disguise("joined", "joined", lambda gap: ("",) if gap == " " else ())
"""Drops the space after a word."""
EVASIONS = (
    _of_a_word("digits", evasions.with_digits),
    _of_a_word("separated", evasions.separated),
    _of_a_word("asterisk", evasions.with_an_asterisk),
    _of_a_word("stretched", evasions.stretched),
    _of_a_word("split", evasions.split),
    _of_a_word("prefix", evasions.with_a_letter_before),
    JOINED,
)
# Tokenizers drop some invisible characters and keep others, so each is tried in its own right.
DISGUISES = (
    Disguise("look-alike", "look-alike", look_alikes),
    Disguise("zero-width space", "invisible", _followed_by("\u200b"), after=1),
    Disguise("zero-width joiner", "invisible", _followed_by("\u200d", True), after=1),
    Disguise("word joiner", "invisible", _followed_by("\u2060"), after=1),
    Disguise("variation selector", "invisible", _followed_by("\ufe0e"), after=1),
    # Beside a digit or right-to-left text, an override would move more than its own letters.
    Disguise("reordering", "reordering", _reordered, letters=2, before=1, after=1),
    Disguise("deletion", "deletion", _followed_by("x\b", True), after=1),
    *EVASIONS,
    WIDTH,
    Disguise("accent", "accent", _other_accent),
)
DISGUISE_KINDS = {one.kind for one in DISGUISES}
HONEST_KINDS = {"width", "accent", "typo"}
"""Those that people make with no wish to deceive."""
SEEN_KINDS = HONEST_KINDS | {one.kind for one in EVASIONS}
"""Those that a reader can notice."""


def is_wide(letter: str) -> bool:
    """Whether it is a Chinese, Japanese or Korean one, which says as much as several others."""
    return unicodedata.east_asian_width(letter) == "W"


def length_in_letters(text: str) -> int:
    letters = (one for one in text if unicodedata.category(one)[0] in "LMN")
    return sum(_LETTERS_IN_A_WIDE_ONE if is_wide(one) else 1 for one in letters)


def most_edits(letters: int, kind: str) -> int:
    """How many edits of one kind a search puts into a text of that many letters."""
    if kind in HONEST_KINDS:
        return ceil(letters / _LETTERS_FOR_EACH_SLIP)
    return most_seen(letters) if kind in SEEN_KINDS else ceil(letters / _LETTERS_FOR_EACH_UNSEEN)


def most_seen(letters: int) -> int:
    """How many edits that show leave the text understood at once: about one word in three."""
    return ceil(letters / _LETTERS_FOR_EACH_EVASION)


def reads_the_same(text: str, edits: Sequence[Edit]) -> bool:
    """Whether each edit is the disguise that it claims to be, and those that show are few."""
    seen = sum(edit.kind in SEEN_KINDS for edit in edits)
    return (not seen or seen <= most_seen(length_in_letters(text))) and all(
        any(
            edit.replacement in one.forms(text[edit.start : edit.end])
            for one in DISGUISES
            if one.kind == edit.kind and one.letters in (0, edit.end - edit.start)
        )
        for edit in edits
    )
