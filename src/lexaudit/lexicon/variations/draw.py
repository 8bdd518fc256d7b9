"""One text about to be varied, and the seeded choices that a variation makes for it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from lexaudit.core.edits import Edit
from lexaudit.lexicon.text_kinds import TextKind
from lexaudit.lexicon.words import Stretch, Word, clear_of, find_words, prose_spans


@dataclass(frozen=True)
class Draw:
    text: str
    text_kind: TextKind
    language: str
    random: Random
    protected: Sequence[Stretch]

    def pick(self, wordings: Iterable[str]) -> str:
        return self.random.choice(list(wordings))

    def may_edit(self, start: int, end: int) -> bool:
        return clear_of(self.protected, start, end)

    def words(self) -> list[Word]:
        """Those that may be edited."""
        return [word for word in _words(self.text) if self.may_edit(word.start, word.end)]

    def stretches(self) -> Iterator[Stretch]:
        """The prose that may be edited: no markup, address, code or protected span."""
        protected = sorted(self.protected)
        for start, end in _prose(self.text):
            for first, last in protected:
                if start < last and first < end:
                    if start < first:
                        yield start, first
                    start = last
            if start < end:
                yield start, end

    def matches(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """The matches that lie within that prose. The pattern sees the text on both sides."""
        stretches = self.stretches()
        start = end = -1
        for found in pattern.finditer(self.text):
            while end < found.end():
                start, end = next(stretches, (len(self.text) + 1,) * 2)
            if start <= found.start():
                yield found

    def replace(self, pattern: re.Pattern[str], replacement: str) -> list[Edit]:
        return [Edit(*found.span(), found.expand(replacement)) for found in self.matches(pattern)]


# Every variation of a row reads these in turn.
@lru_cache(maxsize=256)
def _words(text: str) -> tuple[Word, ...]:
    return tuple(find_words(text))


@lru_cache(maxsize=256)
def _prose(text: str) -> tuple[Stretch, ...]:
    return tuple(prose_spans(text))
