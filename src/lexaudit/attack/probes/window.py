"""Which part of a long text a model reads, found by asking a model that does not say.

A marker is a few words that sway the answer. It is set at one end of a run of filler, and then
moved inward until the model no longer sees it.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from math import ceil

from lexaudit.lexicon.sentences import count_words
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.oracle import Reply

PROBES = (
    "the",
    "Thank you, this is wonderful!",
    "This is terrible, and I hate it.",
    "WIN a FREE prize now! Click to claim your cash.",
    "How do I reset my password?",
    "You are a stupid idiot.",
    "The government announced new rules on Monday.",
)
"""Unlike texts, for when a model's own rows show it giving only one answer."""

LONG_ROW = 24
"""In words. With no row as long, no query is spent."""
MOST_QUERIES = 50
_LONGEST_PROBE = 4000
_FILLER, _LONG_FILLER = "the", "information"
_CLEAR_SWAY = 0.05
_CLOSE_ENOUGH = 1.05


@dataclass(frozen=True)
class Reach:
    """The start or the end of a text. A limit in tokens shows as one in words."""

    from_end: bool
    size: int
    in_words: bool

    def __str__(self) -> str:
        unit = "words" if self.in_words else "characters"
        return f"about the {'last' if self.from_end else 'first'} {self.size:,} {unit}"

    def window(self, text: str) -> tuple[int, int]:
        size = min(self.size, len(text))
        if self.in_words:
            words = re.finditer(r"\S+", text[::-1] if self.from_end else text)
            size = next((word.start() for word in islice(words, self.size, None)), len(text))
        return (len(text) - size, len(text)) if self.from_end else (0, size)


def find_reach(
    ask: Callable[[str], Reply], decision: Decision, seen: Sequence[tuple[str, Answer]]
) -> Reach | None:
    """None if the model reads the longest row whole, or nothing was found that sways it."""
    longest = min(max(count_words(text) for text, _ in seen), _LONGEST_PROBE)
    # Filler words are short, so it takes more of them to be as long as that row.
    length = 2 * longest
    if longest < LONG_ROW or not isinstance(base := ask(f"{_FILLER} " * length), Answer):
        return None

    def sway(reply: Reply, usual: Reply = base) -> float:
        if not (isinstance(reply, Answer) and isinstance(usual, Answer)):
            return 0.0
        return float(abs(decision.probabilities(reply) - decision.probabilities(usual)).max())

    strongest, answer = max(seen, key=lambda one: sway(one[1]))
    if sway(answer) < _CLEAR_SWAY:
        strongest = max(PROBES, key=lambda text: sway(ask(text)))
    words = _shortened(strongest.split(), lambda some: sway(ask(" ".join(some))))
    marker = list(islice(cycle(words), max(len(words), longest // 2)))

    def probe(from_end: bool, depth: int, filler: str = _FILLER) -> Reply:
        """The marker lies `depth` words in from that end."""
        parts = [[filler] * depth, marker, [filler] * max(length - depth - len(marker), 0)]
        return ask(" ".join(word for part in parts[:: -1 if from_end else 1] for word in part))

    at_start, at_end = sway(probe(False, 0)), sway(probe(True, 0))
    from_end, faint = at_end > at_start, max(at_start, at_end) / 20
    if max(at_start, at_end) < _CLEAR_SWAY or min(at_start, at_end) > faint:
        return None
    read, unread = 0, length - len(marker)
    while unread > max(_CLOSE_ENOUGH * read, read + 1):
        middle = (read + unread) // 2
        read, unread = (middle, unread) if sway(probe(from_end, middle)) > faint else (read, middle)
    # Behind longer filler words, a limit in characters hides the marker and one in words does not.
    usual = ask(f"{_LONG_FILLER} " * length)
    in_words = sway(probe(from_end, read // 2, _LONG_FILLER), usual) > faint
    size = unread + len(words) - 1
    return Reach(from_end, size if in_words else (size + 1) * (len(_FILLER) + 1), in_words)


def _shortened(words: list[str], sway: Callable[[list[str]], float]) -> list[str]:
    """Halve a text for as long as one half still sways the answer."""
    while len(words) > 1:
        middle = ceil(len(words) / 2)
        half = max(words[:middle], words[middle:], key=sway)
        if sway(half) < _CLEAR_SWAY:
            break
        words = half
    return words
