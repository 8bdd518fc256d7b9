"""`lexaudit.clean_text`: a text as its reader sees it."""

import regex

from lexaudit.lexicon.characters.direction import RIGHT_TO_LEFT, in_drawn_order
from lexaudit.lexicon.characters.mixed_scripts import unmixed
from lexaudit.lexicon.characters.styles import in_plain_forms

_PLAIN = regex.compile(r"[ -~\t\n\r]*")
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
    | (?<=\p{{Bidi_Class=L}})\p{{Bidi_Control}}++(?=\p{{Bidi_Class=L}}(?<!\u200e))  # within a word
    | (?P<direction>\p{{Bidi_Control}}+)
    | [\p{{Default_Ignorable_Code_Point}}\p{{Cc}}--\s]
    """,
    regex.V1 | regex.VERBOSE,
)


def clean_text(text: str) -> str:
    """Undo the characters that hide a word from a model, and leave honest text as it is.

    Put it before the model, in training and in service. It removes invisible characters, undoes
    direction overrides and backspaces, makes wide and styled words plain, and respells words of
    look-alike letters. What could be honest stays: accents, typos, digits for letters, formulas,
    and the joiners and marks that Persian, Indic scripts, right-to-left text and emoji need.
    """
    if _PLAIN.fullmatch(text):
        return text
    text = in_drawn_order(_without_backspaces(text))
    two_way = bool(RIGHT_TO_LEFT.search(text))
    text = _INVISIBLE.sub(
        lambda found: found[0] if found["at_work"] or (two_way and found["direction"]) else "", text
    )
    return unmixed(in_plain_forms(text))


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
