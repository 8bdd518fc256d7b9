"""A row's words and numbers in any script, cut into pieces of a few letters."""

from dataclasses import dataclass
from itertools import pairwise

import regex

from lexaudit.lexicon.words import prose_spans

_MOST_PIECES = 4000
_LETTERS_IN_A_PIECE = 4
# Other scripts' letters stand hard against Chinese and Japanese ones, with no space between.
_RUN = regex.compile(
    r"(?P<wide>[\p{L}&&\p{East_Asian_Width=W}]+)|[[\p{L}\p{M}]--\p{East_Asian_Width=W}]{2,}"
    r"|\d{2,}",
    regex.V1,
)


@dataclass(frozen=True, slots=True)
class Piece:
    """A span of the text, within the span of its word."""

    start: int
    end: int
    word: tuple[int, int]
    feature: str
    """What stands for it when rows are compared: its word's stem, or its Chinese character."""


def find_pieces(text: str, window: tuple[int, int]) -> list[Piece]:
    pieces = []
    for start, end in prose_spans(text):
        for run in _RUN.finditer(text, max(start, window[0]), max(min(end, window[1]), 0)):
            first, last = run.span()
            count = len(run[0]) if run["wide"] else max(len(run[0]) // _LETTERS_IN_A_PIECE, 1)
            cuts = (first + (last - first) * at // count for at in range(count + 1))
            for left, right in pairwise(cuts):
                feature = text[left] if run["wide"] else text[first : min(first + 6, last)].lower()
                pieces.append(Piece(left, right, (first, last), feature))
                if len(pieces) == _MOST_PIECES:
                    return pieces
    return pieces
