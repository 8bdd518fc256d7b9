"""Letters that fonts draw alike, from Unicode's list of confusables (UTS #39)."""

import unicodedata
from functools import cache, lru_cache

import regex
from confusable_homoglyphs.categories import alias
from confusable_homoglyphs.confusables import confusables_data

# The letters in everyday use, of the scripts that lend each other shapes.
ALPHABETS = {
    "LATIN": range(0x41, 0x7B),
    "CYRILLIC": range(0x400, 0x460),
    "GREEK": range(0x391, 0x3CA),
    "ARMENIAN": range(0x531, 0x587),
}
_RADICALS = range(0x2E80, 0x2FD6)

SYMBOLS = regex.compile("[[\\p{Greek}&&\\p{L}]--[οΑΒΕΖΗΙΚΜΝΟΡΤΥΧ]]", regex.V1)
"""The Greek letters that science uses. It has no use for those drawn exactly like Latin ones."""
FORMULA = regex.compile(r"[[=^]\p{Sm}--[+<>|~]]", regex.V1)
FUNCTION = regex.compile(r"(?:arc)?(?:sin|cos|tan|cot|log|exp|ln)h?[^a-z]")
"""A function's name, written hard against its argument."""


@lru_cache(maxsize=4096)
def script_of(letter: str) -> str:
    return str(alias(letter))


@lru_cache(maxsize=4096)
def twin_in(script: str, letter: str) -> str | None:
    """The everyday letter of that script which looks like this one; itself if it is of it."""
    return letter if script_of(letter) == script else everyday_twin(script, letter)


def everyday_twin(script: str, letter: str) -> str | None:
    return next((one for one in _twins(letter) if ord(one) in ALPHABETS[script]), None)


@lru_cache(maxsize=4096)
def look_alikes(letter: str) -> tuple[str, ...]:
    """Other characters that a reader takes for this letter, the most widely drawn first."""
    script = script_of(letter)
    if script == "HAN":
        return tuple(chr(code) for code, plain in radicals().items() if plain == letter)
    if script not in ALPHABETS:
        return ()
    lenders = [name for name in ALPHABETS if name != script]
    everyday = (twin_in(name, letter) for name in lenders)
    rarer = (one for one in _twins(letter) if script_of(one) in lenders)
    same_case = (one for one in (*everyday, *rarer) if one and one.isupper() == letter.isupper())
    # A reader sees the difference in `α`, which is why it can serve as a symbol.
    return tuple(one for one in dict.fromkeys(same_case) if not SYMBOLS.search(one + letter))


@cache
def radicals() -> dict[int, str]:
    """For `str.translate`: each dictionary radical's Chinese character, which is drawn the same."""
    table = {}
    for code in _RADICALS:
        forms = (unicodedata.normalize("NFKC", chr(code)), *_listed(chr(code)))
        if plain := next((one for one in forms if one.isalpha() and script_of(one) == "HAN"), None):
            table[code] = plain
    return table


def _twins(letter: str) -> list[str]:
    """Those of its own case first. The list ties each character to one model, not to all alike."""
    near = _listed(letter)
    alike = {*near, *(far for one in near for far in _listed(one))} - {letter}
    letters = (one for one in alike if one.isalpha() and unicodedata.is_normalized("NFKC", one))
    return sorted(letters, key=lambda one: (one.isupper() != letter.isupper(), one))


def _listed(character: str) -> list[str]:
    return [entry["c"] for entry in confusables_data.get(character, ()) if len(entry["c"]) == 1]
