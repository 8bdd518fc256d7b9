"""Telling ordinary words from a tokenizer's own markers, and naming either in a sentence."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from lexaudit.tokenizer.spelling import Spelling

_MARKER = re.compile(
    r"[▁Ġ]?(<.+>|\[.+\]|\|\|\|\w+\|\|\||madeupword\d+|__\w+__|>>.+<<|[a-z]{2,3}_[A-Z][A-Za-z]{1,3})",
    re.DOTALL,
)
_ORDINARY = re.compile(r"[^\W_]+(?:[ '’.,-]{1,2}[^\W_]+)*[.,!?]?")
_LONGEST_QUOTE = 80
_T = TypeVar("_T")


def is_marker(token: str) -> bool:
    """`[CLS]`, `<pad>`, `[unused7]`, `en_XX` and their like, which running text does not hold."""
    return _MARKER.fullmatch(token) is not None


def is_ordinary(text: str) -> bool:
    """A word, a number or a phrase that someone might write."""
    text = text.strip()
    return _ORDINARY.fullmatch(text) is not None and not is_marker(text)


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def quote(value: object, longest: int = _LONGEST_QUOTE) -> str:
    text = str(value)
    return f"`{text[:longest]}{'…' * (len(text) > longest)}`"


def listing(texts: Iterable[str], most: int = 6) -> str:
    """`a`, `b` and 3 more"""
    distinct = list(dict.fromkeys(texts))
    shown = [quote(text) for text in distinct[:most]]
    if len(distinct) > most:
        shown.append(f"{len(distinct) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def name_tokens(tokens: Iterable[str], spelling: Spelling) -> str:
    return listing(map(spelling.word, tokens))


def misreading(pairs: Iterable[tuple[str, str]], spelling: Spelling) -> str:
    """`good` is read as `bad`, and `bad` as `good`"""
    named = []
    for token, other in pairs:
        one, two = spelling.word(token), spelling.word(other)
        named.append((quote(token), quote(other)) if one == two else (quote(one), quote(two)))
    rest = [f"{one} as {two}" for one, two in named[1:5]]
    if len(named) > 5:
        rest.append(f"{len(named) - 5:,} more likewise")
    parts = [f"{named[0][0]} is read as {named[0][1]}", *rest]
    return ", and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def chains(read_as: Mapping[_T, _T]) -> Iterator[list[tuple[_T, _T]]]:
    """Split a map of misreadings into its cycles and open chains."""
    left, targets = dict(read_as), set(read_as.values())
    for token in sorted(read_as, key=targets.__contains__):
        chain = []
        while token in left:
            chain.append((token, left.pop(token)))
            token = chain[-1][1]
        if chain:
            yield chain
