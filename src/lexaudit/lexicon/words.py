"""The words of a text, with their places."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

_NOT_PROSE = (
    r"</?[A-Za-z!?][^<>]{0,1000}>",  # tags and comments
    r"&#?\w{1,32};",  # character references
    r"(?:[A-Za-z][A-Za-z0-9+]{1,15}://|www\.)[^\s<>]+",
    r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    r"[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.(?:com|org|net|edu|gov|io)\b(?:/[^\s<>]*)?",
    r"\]\([^()\s]{1,2000}\)",  # the target of a Markdown link
    r"```[^`]{1,20000}```|`[^`'\n]{1,200}`",
    r"\{\{?[ \w.]{1,64}\}\}?|\[/?[A-Z_]{2,32}\]",  # placeholders, and separators such as [SEP]
    r"[@#\\$]\w+",
)
_WORD = r"[\w\u0300-\u036f]+(?:['’-][\w\u0300-\u036f]+)*"
_TOKEN = re.compile("|".join([*_NOT_PROSE, f"(?P<word>{_WORD})"]))
# Where a script has no spaces, an address or a hashtag would else run on to the end of the clause.
_ASCII_TOKEN = re.compile(_TOKEN.pattern, re.ASCII)

Stretch = tuple[int, int]
"""The start and the end of part of a text."""


class Word(NamedTuple):
    start: int
    end: int
    text: str


def find_words(text: str) -> list[Word]:
    """The words of the prose. Markup, addresses, code and placeholders hold none."""
    return [Word(*match.span(), match["word"]) for match in _TOKEN.finditer(text) if match["word"]]


def lower_words(text: str) -> list[str]:
    return [word.text.lower() for word in find_words(text)]


def clear_of(stretches: Iterable[Stretch], start: int, end: int) -> bool:
    return not any(start < last and first < end for first, last in stretches)


def prose_spans(text: str) -> Iterator[tuple[int, int]]:
    """The stretches between markup, addresses, code and placeholders, in any script."""
    start = 0
    for match in _ASCII_TOKEN.finditer(text):
        if not match["word"]:
            yield start, match.start()
            start = match.end()
    yield start, len(text)


def match_case(word: str, like: str) -> str:
    if len(like) > 1 and like.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if like[:1].isupper() else word


@lru_cache(maxsize=200_000)
def zipf(phrase: str, language: str = "en") -> float:
    """How common it is: 3 is once in a million words, and each step is tenfold."""
    from wordfreq import zipf_frequency

    return zipf_frequency(phrase, language)
