"""Letters in another style or width than the plain one, by Unicode's decompositions (UAX #15)."""

import unicodedata
from functools import cache

import regex

from lexaudit.lexicon.characters.look_alikes import FORMULA, FUNCTION, radicals

_EAST_ASIAN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_WIDE = "０-９Ａ-Ｚａ-ｚ"
_WIDE_OR_PLAIN = regex.compile(f"[0-9A-Za-zÀ-ÖØ-öø-ɏ{_WIDE}]+")
_ALL_WIDE = regex.compile(f"[{_WIDE}]+")
_OTHER_EAST_ASIAN_FORM = regex.compile(
    r"[\uf900-\ufaff]+|(?<=[ぁ-ー\p{Han}])[ｦ-ﾝ](?![ｦ-ﾟ])|(?<![ｦ-ﾟ])[ｦ-ﾝ](?=[ァ-ー])"
)
# Letter-like symbols and Roman numerals, circled letters, mathematical alphabets, squared letters.
_STYLED = "\u2100-\u217f\u24b6-\u24e9\U0001d400-\U0001d7ff\U0001f130-\U0001f189"
_ANY_STYLED = regex.compile(f"[{_STYLED}]")
_WORD = regex.compile(rf"(?:[0-9\p{{Latin}}]|[{_STYLED}](?!\ufe0f))+")
_ENCLOSED = regex.compile(r"NEGATIVE \w+ LATIN CAPITAL LETTER (\w)")
# As in FactorⅤ and 250mℓ.
_ENDS_IN_A_SYMBOL = regex.compile(r"[0-9\p{Latin}--\p{Nl}]+[Ⅰ-Ⅻ]+[a-z]?|\d+\D{1,2}", regex.V1)
_SHORTEST_STYLED, _SHORTEST_MIXED = 3, 4


def in_plain_forms(text: str) -> str:
    text = _OTHER_EAST_ASIAN_FORM.sub(_normalised, text.translate(radicals()))
    return _unstyled(_narrowed(text))


def _normalised(found: regex.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[0])


def _narrowed(text: str) -> str:
    """East Asian writers set whole Latin words wide, so there only a mixed word is narrowed."""
    if not _ALL_WIDE.search(text):
        return text
    east_asian = bool(_EAST_ASIAN.search(text))

    def narrow(word: regex.Match[str]) -> str:
        honest = east_asian and _ALL_WIDE.fullmatch(word[0])
        return str(word[0] if honest else _ALL_WIDE.sub(_normalised, word[0]))

    return str(_WIDE_OR_PLAIN.sub(narrow, text))


def _unstyled(text: str) -> str:
    """In mathematics the style is part of a symbol, as in `𝑥 ∈ ℝ`, so only words lose theirs.

    Short words follow the long ones, unless the text holds a formula.
    """
    if not _ANY_STYLED.search(text):
        return text
    has_formula = bool(FORMULA.search(text))

    def is_word(found: regex.Match[str]) -> bool:
        word, plain = found[0], found[0].translate(_plain_letters())
        if plain == word or _ANY_STYLED.search(plain) or _ENDS_IN_A_SYMBOL.fullmatch(word):
            return False
        if FUNCTION.match(word) or FORMULA.search(text, max(found.start() - 2, 0), found.end() + 2):
            return False
        all_styled = all(map(_ANY_STYLED.match, word))
        if all_styled and all(unicodedata.category(one) == "Nl" for one in word):
            return False
        return len(word) >= (
            _SHORTEST_STYLED if all_styled and not has_formula else _SHORTEST_MIXED
        )

    words = {found.start() for found in _WORD.finditer(text) if is_word(found)}

    def plain(found: regex.Match[str]) -> str:
        follows = words and not has_formula
        return str(
            found[0].translate(_plain_letters() if follows or found.start() in words else {})
        )

    return str(_WORD.sub(plain, text))


@cache
def _plain_letters() -> dict[int, str]:
    """For `str.translate`: each styled character that stands for one Latin letter or digit."""
    table = {}
    for first, _, last in zip(*[iter(_STYLED)] * 3, strict=True):
        for code in range(ord(first), ord(last) + 1):
            enclosed = _ENCLOSED.fullmatch(unicodedata.name(chr(code), ""))
            plain = enclosed[1] if enclosed else unicodedata.normalize("NFKC", chr(code))
            if len(plain) == 1 and plain.isascii() and plain.isalnum():
                table[code] = plain
    return table
