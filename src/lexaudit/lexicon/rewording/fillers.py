"""Words such as `really` and `just`, which people put in and leave out without a thought."""

import re
from collections.abc import Iterator

from lexaudit.core.edits import Edit
from lexaudit.lexicon.slots import Slot, tag_of

_FILLER = re.compile(
    r"(?<=[A-Za-z] )(?:really|actually|simply|basically|literally|just|quite|truly) "
    r"(?!(?:as|like|about|because|how|what|an?|the|so|now|enough|one|in|for|to)\b)(?=[a-z])"
)
_AFTER_IS = re.compile(
    r"(?:\b(?:is|was|are|were)|(?<=[Ii]t)['’]s|(?<= )'s) (?P<word>[a-z]+)\b(?!-)"
)
_HAS_NO_DEGREE = re.compile(r"(?:un)?(?:able|available)|due|such|other|much|own|same|more|less")
_AFTER_I = re.compile(
    r"(?:^|(?<=[.!?,] ))(?:[Ii]|[Ww]e) (?P<word>want|wanted|need|think|don['’]t|can['’]t|have)\b"
)


def dropped(text: str) -> Iterator[Edit]:
    """Not after a negation: `not really` and `not just` say something."""
    for found in _FILLER.finditer(text):
        if not Slot.between(text[: found.start()], "").is_negated:
            yield Edit(*found.span(), "", "filler")


def added(text: str) -> Iterator[Edit]:
    """Before an adjective, as in `is dull`, or before what the writer wants."""
    for found in _AFTER_IS.finditer(text):
        if tag_of(found["word"]) == "JJ" and not _HAS_NO_DEGREE.fullmatch(found["word"]):
            yield from _before(found, "really", "quite", "pretty", "just", "actually")
    for found in _AFTER_I.finditer(text):
        yield from _before(found, "really", "just", "actually")


def _before(found: re.Match[str], *fillers: str) -> Iterator[Edit]:
    return (Edit(*found.span("word"), f"{one} {found['word']}", "filler") for one in fillers)
