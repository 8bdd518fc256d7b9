"""`lexaudit.clean_text`: a text as its reader sees it."""

import unicodedata
from collections import Counter

import regex

from lexaudit.lexicon.characters.look_alikes import ALPHABETS, radicals, script_of, twin_in

_RIGHT_TO_LEFT = regex.compile(r"[[\p{Bidi_Class=R}\p{Bidi_Class=AL}]&&\p{L}]", regex.V1)
_OVERRIDDEN = regex.compile("\u202e([^\u202a-\u202e\n]*)\u202c")
# Boucher et al. put the override in an isolate, and each moved part too, so that they can nest.
_ISOLATED = regex.compile(f"\u202d\u2066{_OVERRIDDEN.pattern}\u2069\u202c")
_DRAWN_UNIT = regex.compile("\u2066([^\u2066-\u2069]*)\u2069|(\\X)")
_DEEPEST = 32  # Unicode draws 125 levels, and each of these takes at least four.
_SHAPED = "".join(
    rf"\p{{scx={script}}}"
    for script in ("Arab", "Syrc", "Nkoo", "Adlm", "Mong", "Hebr", "Mymr", "Khmr", "Tibt")
)
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_INVISIBLE = regex.compile(
    rf"""
    (?P<at_work>
        (?<=\p{{Extended_Pictographic}}[\ufe0f\p{{Emoji_Modifier}}]?)
            \u200d(?=\p{{Extended_Pictographic}})
      | (?<=[\p{{Emoji}}--\p{{ASCII}}])[\ufe0e\ufe0f] | \ufe0f(?=\u20e3)
      | (?<=\U0001f3f4)[\U000e0061-\U000e007a\U000e0030-\U000e0039]{{3,7}}\U000e007f  # a flag
      | (?<=[[{_SHAPED}\u0900-\u0dff]--\p{{Inherited}}]\p{{M}}{{0,4}})[\u200c\u200d]
      | (?<=[{_UNSPACED}])\u200b
      | (?<=\p{{Han}})[\U000e0100-\U000e01ef]  # the form of a character in a name
      | (?<=\p{{Mongolian}})[\u180b-\u180f]
    )
    | (?P<direction>[\u200e\u200f\u061c\u202a-\u202c\u2066-\u2069])
    | [\p{{Default_Ignorable_Code_Point}}\p{{Cc}}--\s]
    """,
    regex.V1 | regex.VERBOSE,
)
_EAST_ASIAN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_WIDE = "０-９Ａ-Ｚａ-ｚ"
_WIDE_OR_PLAIN = regex.compile(f"[0-9A-Za-zÀ-ÖØ-öø-ɏ{_WIDE}]+")
_ALL_WIDE = regex.compile(f"[{_WIDE}]+")
_RESTYLED = regex.compile(
    r"[\U0001d400-\U0001d7ff\u24b6-\u24e9\uf900-\ufaff]+"
    r"|(?<=[ぁ-ー\p{Han}])[ｦ-ﾝ](?![ｦ-ﾟ])|(?<![ｦ-ﾟ])[ｦ-ﾝ](?=[ァ-ー])"
)
_WORD = regex.compile(
    r"[[\p{Latin}\p{Cyrillic}\p{Greek}\p{Armenian}\p{Cherokee}\p{Coptic}\p{Lisu}]&&\p{L}]+",
    regex.V1,
)
_SYMBOL = regex.compile(r"[A-Z]+[α-ω]|[α-ω][A-Z]+")  # TNFα
_BORROWED = regex.compile(r"\p{Latin}{2,}\P{Latin}+")  # SMSка


def clean_text(text: str) -> str:
    """Undo the characters that hide a word from a model, and leave honest text as it is.

    Put it before the model, in training and in service. It removes invisible characters, undoes
    direction overrides and backspaces, narrows wide and styled letters, and respells a word that
    mixes look-alike letters of several scripts. Accents and typos stay, and so do the joiners and
    marks that Persian, Indic scripts, right-to-left text and emoji need.
    """
    if text.isascii() and text.isprintable():
        return text
    text = _in_drawn_order(_without_backspaces(text))
    two_way = bool(_RIGHT_TO_LEFT.search(text))
    text = _INVISIBLE.sub(
        lambda found: found[0] if found["at_work"] or (two_way and found["direction"]) else "", text
    )
    return _unmixed(_in_plain_forms(text))


def _without_backspaces(text: str) -> str:
    if "\b" not in text:
        return text
    kept: list[str] = []
    for character in text:
        if character == "\b":
            del kept[-1:]
        else:
            kept.append(character)
    return "".join(kept)


def _in_drawn_order(text: str) -> str:
    for _ in range(min(text.count("\u202d"), _DEEPEST)):
        text = _ISOLATED.sub(_as_drawn, text)
    return str(_OVERRIDDEN.sub(_as_drawn, text))


def _as_drawn(run: regex.Match[str]) -> str:
    inside = str(run[1])
    units = map("".join, reversed(_DRAWN_UNIT.findall(inside)))
    return inside if _RIGHT_TO_LEFT.search(inside) else "".join(units)


def _in_plain_forms(text: str) -> str:
    """East Asian writers set whole Latin words wide, so there only a mixed word is narrowed."""

    def plain(found: regex.Match[str]) -> str:
        return unicodedata.normalize("NFKC", found[0])

    def narrow(word: regex.Match[str]) -> str:
        honest = east_asian and _ALL_WIDE.fullmatch(word[0])
        return str(word[0] if honest else _ALL_WIDE.sub(plain, word[0]))

    text = _RESTYLED.sub(plain, text.translate(radicals()))
    east_asian = bool(_EAST_ASIAN.search(text))
    return str(_WIDE_OR_PLAIN.sub(narrow, text)) if _ALL_WIDE.search(text) else text


def _unmixed(text: str) -> str:
    """Respell mixed words in one script. With none, nothing shows a word to be a disguise."""
    words = Counter(_WORD.findall(text))
    mixed = [word for word in words if len(set(map(script_of, word))) > 1]
    if not mixed:
        return text
    letters = Counter(map(script_of, "".join(words.elements())))
    main = max(
        ALPHABETS,
        key=lambda script: (
            sum(count for word, count in words.items() if _spelt_in(script, word)),
            letters[script],
        ),
    )
    respelt = {word: plain for word in mixed if (plain := _in_one_script(word, main))}
    if respelt and main == "LATIN":
        # A word may be look-alikes throughout, unless the text really holds words of that script.
        foreign = [word for word in words if word not in mixed and script_of(word[0]) != main]
        whole = {word: plain for word in foreign if (plain := _spelt_in(main, word))}
        respelt |= whole if len(whole) == len(foreign) else {}
    return str(_WORD.sub(lambda word: respelt.get(word[0], word[0]), text))


def _in_one_script(word: str, main: str) -> str | None:
    """In the text's main script, or else in that of most of its letters."""
    if _SYMBOL.fullmatch(word) or (main != "LATIN" and _BORROWED.fullmatch(word)):
        return None
    ((own, letters),) = Counter(map(script_of, word)).most_common(1)
    clear = own in ALPHABETS and 2 * letters > len(word)
    return _spelt_in(main, word) or (_spelt_in(own, word) if clear else None)


def _spelt_in(script: str, word: str) -> str | None:
    twins = [twin for letter in word if (twin := twin_in(script, letter))]
    return "".join(twins) if len(twins) == len(word) else None
