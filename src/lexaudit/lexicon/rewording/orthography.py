"""How the same words may be written down: spelling, numerals, final punctuation and case."""

import re
from collections.abc import Iterator

from lexaudit.core.edits import Edit
from lexaudit.lexicon import thesaurus
from lexaudit.lexicon.parts_of_speech import usual_tag
from lexaudit.lexicon.words import find_words, match_case, zipf

# British and American. `check`, `program`, `meter` and `tire` are left out: they have two senses.
_STEMS = """colour/color favour/favor flavour/flavor honour/honor humour/humor labour/labor
    neighbour/neighbor behaviour/behavior rumour/rumor vigour/vigor rigour/rigor savour/savor
    splendour/splendor endeavour/endeavor fervour/fervor candour/candor harbour/harbor
    centre/center theatre/theater litre/liter fibre/fiber calibre/caliber sombre/somber
    lustre/luster meagre/meager spectre/specter defence/defense offence/offense pretence/pretense
    cancelled/canceled cancelling/canceling travelled/traveled travelling/traveling
    traveller/traveler labelled/labeled modelled/modeled fuelled/fueled marvellous/marvelous
    jewellery/jewelry grey/gray cosy/cozy sceptic/skeptic skilful/skillful ageing/aging
    catalogue/catalog analyse/analyze paralyse/paralyze manoeuvre/maneuver pyjamas/pajamas
    judgement/judgment acknowledgement/acknowledgment enrolment/enrollment
    instalment/installment fulfilment/fulfillment aeroplane/airplane whilst/while"""
_PAIRS = [pair.split("/") for pair in _STEMS.split()]
_OTHER_STEM = dict(_PAIRS) | {us: uk for uk, us in _PAIRS if uk != "whilst"}
_SPELLED = re.compile(
    rf"((?:un|dis|lack)?)({'|'.join(_OTHER_STEM)})(s?|d|ed|ing|ful|less|abl[ey]|ites?|al|hood)"
)
_IZE = re.compile(r"(\w{3,}i)([sz])(e[ds]?|ing|ations?)")
_A_KNOWN_WORD = 2.0
_NUMBERS = "two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBERS, 2)}
_OTHER_NUMERAL = _DIGITS | {digits: word for word, digits in _DIGITS.items()}
_COUNT = re.compile(
    rf"(?<=[a-z] )({'|'.join(_OTHER_NUMERAL)})"
    r"(?= (?:seconds|minutes|hours|days|weeks|months|years|times|people|stars)\b)"
)
_ENDINGS = {".": ("", "!", "..."), "!": (".", "!!"), "?": ("??",), "": (".",)}
_END = re.compile(r"(?<=[^\W_])( ?)([.!?]?)\s*\Z")
_ASKS = re.compile(
    r"(?:^|[.!?,] )(?:wh\w+|how|can|could|do|does|did|is|are|will|would|should)\b[^.!?]*\Z",
    re.IGNORECASE,
)
_ASKS_FOR_A_KEYWORD = re.compile(r"\b(?:te?xt|send|reply|type|word|with)\W+\Z", re.IGNORECASE)
_A_COMMON_WORD, _SHORTEST_SHOUT = 4.0, 4


def spellings(text: str) -> Iterator[Edit]:
    """British for American, or the reverse."""
    for word in find_words(text):
        own, other = word.text.lower(), ""
        if found := _SPELLED.fullmatch(own):
            other = found[1] + _OTHER_STEM[found[2]] + found[3]
        elif found := _IZE.fullmatch(own):
            other = found[1] + "sz"[found[2] == "s"] + found[3]
            # Where `-ize` is the rarer, as in `surprize`, it is a mistake.
            american, british = (own, other) if found[2] == "z" else (other, own)
            other = other if zipf(american) > zipf(british) - 0.3 else ""
        if other and word.text.islower() and zipf(other) >= _A_KNOWN_WORD:
            yield Edit(word.start, word.end, other, "spelling")


def numerals(text: str) -> Iterator[Edit]:
    """Only before a unit, where `2` cannot be `to`, and outside a range."""
    for found in _COUNT.finditer(text):
        if not text.endswith((" or ", " to ", " and ", "ty "), 0, found.start()):
            yield Edit(*found.span(), _OTHER_NUMERAL[found[0]], "numeral")


def endings(text: str) -> Iterator[Edit]:
    """A question stays a question."""
    words, found = find_words(text), _END.search(text)
    if not found or not words or words[-1].end != found.start():
        return
    asks = not found[2] and _ASKS.search(text)
    for other in ("?",) if asks else _ENDINGS[found[2]]:
        space = found[1] if found[2] and other else ""
        yield Edit(
            found.start(), found.end(2) if found[2] else found.start(), space + other, "stop"
        )


def cases(text: str) -> Iterator[Edit]:
    """A shouted word in lower case, and the first letter in the other case."""
    for word in find_words(text):
        quiet, first = word.text.lower(), word.start == 0
        if not is_ordinary(quiet) or zipf(quiet) < _A_COMMON_WORD or text.isupper():
            continue
        is_keyword = _ASKS_FOR_A_KEYWORD.search(text, max(word.start - 12, 0), word.start)
        if word.text.isupper() and len(quiet) >= _SHORTEST_SHOUT and not is_keyword:
            yield Edit(word.start, word.end, match_case(quiet, "Xx" * first), "case")
        elif first and word.text.islower():
            yield Edit(word.start, word.end, quiet.capitalize(), "case")


def is_ordinary(word: str) -> bool:
    """Whether the word is no name, so that it may lose its capital."""
    quiet = word.lower()
    return (
        len(word) == 1
        or not usual_tag(word.capitalize()).startswith("NNP")
        or usual_tag(quiet)[:2] in ("JJ", "RB", "VB", "MD")
        or (thesaurus.knows(quiet) and zipf(quiet) >= _A_COMMON_WORD)
    )
