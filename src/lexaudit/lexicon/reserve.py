"""The part of the edits that hardening never trains on, so that it can be tested on them."""

from zlib import crc32

from lexaudit.core.edits import FRAME_KINDS, Edit
from lexaudit.lexicon.substitutes import synonyms

_ONE_IN = 10


def reserved_substitutes(phrase: str) -> set[str]:
    """A pair of words is reserved in both directions, and in all its inflections."""
    return {one.text for one in synonyms(phrase) if _is_drawn(one.reading.lemma, one.entry.text)}


def is_reserved(rewording: Edit) -> bool:
    """A phrase is reserved both as an opener and as a closer."""
    return rewording.kind in FRAME_KINDS and _is_drawn(rewording.phrase)


def _is_drawn(*phrases: str) -> bool:
    return crc32("|".join(sorted(phrases)).encode()) % _ONE_IN == 0
