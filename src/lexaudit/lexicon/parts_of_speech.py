"""Parts of speech, from a tagger that needs no download."""

from functools import lru_cache
from typing import Literal

PartOfSpeech = Literal["noun", "verb", "adjective", "adverb"]

_OPEN_CLASSES: dict[str, PartOfSpeech] = {
    "NN": "noun",
    "VB": "verb",
    "JJ": "adjective",
    "RB": "adverb",
}


@lru_cache(maxsize=200_000)
def usual_tag(word: str) -> str:
    """The word's commonest Penn Treebank tag, or a guess from its ending."""
    from textblob.en import parser

    return str(parser.find_tags([word])[0][1])


def part_of_speech(word: str) -> PartOfSpeech | None:
    return _OPEN_CLASSES.get(usual_tag(word)[:2])
