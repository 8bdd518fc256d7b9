"""Words spelt with look-alikes: the mixed-script and whole-script confusables of UTS #39."""

from collections import Counter
from functools import cache
from importlib.resources import files

import regex

from lexaudit.lexicon.characters.look_alikes import (
    ALPHABETS,
    FORMULA,
    FUNCTION,
    SYMBOLS,
    everyday_twin,
    script_of,
    twin_in,
)

_WORD = regex.compile(
    r"[[\p{Latin}\p{Cyrillic}\p{Greek}\p{Armenian}\p{Cherokee}\p{Coptic}\p{Lisu}]&&\p{L}]+",
    regex.V1,
)
_INSIDE_A_WORD = regex.compile(r"[A-Za-z]?[a-z]+(?:[α-ω][a-z]+)+")  # frαud, but not Gαs or PPARγ
_BORROWED = regex.compile(
    r"\p{Latin}{2,}\P{Latin}+|[A-Z]\p{Ll}+"
)  # SMSка; Tкип, with its subscript
_PHONETIC = regex.compile(r"[\p{Block=IPA_Extensions}\p{Block=Phonetic_Extensions}ˈˌː]")
_TRANSCRIPTION = regex.compile(r"(?<!\w)/[^/\n]{1,80}/|\[[^\[\]\n]{1,80}\]")
_FIRST_PHONETIC = "\u0250"
_COMMON_VOWELS = "ɪʏ"  # Of transcriptions, and drawn with no dot or tail.
_ACRONYM = regex.compile("[А-Я]{,4}|[Α-Ω]{,4}")
_SHORTEST = 4


def unmixed(text: str) -> str:
    """Each such word in one script. A word that could be honest stays."""
    text = _without_phonetic_letters(text)
    words = Counter(_WORD.findall(text))
    scripts = {word: set(map(script_of, word)) for word in words}
    if all(used == {"LATIN"} for used in scripts.values()):
        return text
    main = _main_script(words)
    mixed = [word for word in words if len(scripts[word]) > 1]
    respelt = {word: plain for word in mixed if (plain := _in_one_script(word, main))}
    if main == "LATIN":
        symbols = {word for word in words if word not in respelt and SYMBOLS.search(word)}
        respelt |= _with_greek_inside(text, symbols)
        foreign = [word for word in words if "LATIN" not in scripts[word] and word not in symbols]
        if len(foreign) < len(words):
            respelt |= _wholly_disguised(foreign, bool(respelt))
    return str(_WORD.sub(lambda word: respelt.get(word[0], word[0]), text)) if respelt else text


def _main_script(words: Counter[str]) -> str:
    """The one that most words could be in. A word of Greek symbols is no evidence."""
    prose = [word for word in words if len(word) >= _SHORTEST or not SYMBOLS.search(word)]
    return max(
        ALPHABETS,
        key=lambda script: (
            sum(words[word] for word in prose if _spelt_in(script, word)),
            sum(script_of(letter) == script for word in prose for letter in word),
        ),
    )


def _in_one_script(word: str, main: str) -> str | None:
    """In the text's main script, or else in that of most of its letters."""
    letters = Counter(map(script_of, word))
    if SYMBOLS.search(word) and len(letters.keys() - {"GREEK"}) < 2:
        # A formula, unless it is a Greek word whose strangers are drawn exactly like Greek letters.
        plain = _spelt_in("GREEK", word) if main == "GREEK" else None
        is_word = len(word) >= _SHORTEST or "o" in word
        same_symbols = plain and SYMBOLS.findall(plain) == SYMBOLS.findall(word)
        return plain if is_word and same_symbols and 2 * letters["GREEK"] >= len(word) else None
    if main != "LATIN" and _BORROWED.fullmatch(word) and script_of(word[-1]) == main:
        return None if letters["LATIN"] > 1 or word[0].isascii() else _spelt_in(main, word)
    ((own, most),) = letters.most_common(1)
    clear = own in ALPHABETS and 2 * most > len(word)
    return _spelt_in(main, word) or (_spelt_in(own, word) if clear else None)


def _with_greek_inside(text: str, words: set[str]) -> dict[str, str]:
    """Only if nothing else in the text uses Greek letters as symbols."""
    respelt = {
        word: plain
        for word in words
        if len(word) >= _SHORTEST and _INSIDE_A_WORD.fullmatch(word) and not FUNCTION.match(word)
        if (plain := _spelt_in("LATIN", word))
    }
    return respelt if len(respelt) == len(words) and not FORMULA.search(text) else {}


def _wholly_disguised(words: list[str], among_disguises: bool) -> dict[str, str]:
    """Those of look-alikes throughout, unless the text really quotes their script."""
    respelt = {word: plain for word in words if (plain := _spelt_in("LATIN", word))}
    # A short word, or an acronym in capitals, may be honest though no list has it.
    long = (word for word in words if len(word) > 2 and not _ACRONYM.fullmatch(word))
    unknown = (word.lower() not in _real_words() for word in long)
    return respelt if len(respelt) == len(words) and (among_disguises or any(unknown)) else {}


@cache
def _real_words() -> frozenset[str]:
    """Common words of other scripts that look wholly Latin, from scripts/build_look_alike_words."""
    return frozenset(files(__package__).joinpath("real_words.txt").read_text("utf-8").split())


def _without_phonetic_letters(text: str) -> str:
    """`ɡ` for `g` and the like, unless the text may hold a phonetic transcription."""
    letters = set(_PHONETIC.findall(text))
    twins = {ord(letter): twin for letter in letters if (twin := _ordinary_twin(letter))}
    if not letters or len(twins) < len(letters):
        return text
    if any(map(_PHONETIC.search, _TRANSCRIPTION.findall(text))):
        return text

    def respelt(word: regex.Match[str]) -> str:
        plain = word[0].translate(twins)
        return str(plain if len(plain) >= _SHORTEST and plain.isascii() else word[0])

    return str(_WORD.sub(respelt, text))


def _ordinary_twin(letter: str) -> str | None:
    """None for `ɣ` and its like, whose early capitals show that living alphabets use them."""
    in_an_alphabet = letter.upper() < _FIRST_PHONETIC
    return None if in_an_alphabet or letter in _COMMON_VOWELS else everyday_twin("LATIN", letter)


def _spelt_in(script: str, word: str) -> str | None:
    twins = [twin for letter in word if (twin := twin_in(script, letter))]
    return "".join(twins) if len(twins) == len(word) else None
