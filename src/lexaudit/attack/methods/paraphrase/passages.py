"""The parts of a row that are rewritten one at a time, and what a rewrite must keep of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from lexaudit.attack.methods.contract import Task
from lexaudit.core.edits import Edit
from lexaudit.lexicon.sentences import split_sentences
from lexaudit.lexicon.words import prose_spans

_USUAL_CHARACTERS, _MOST_CHARACTERS = 300, 1000
_CLAUSE = re.compile(r"[^。！？]+[。！？]*")

Span = tuple[int, int]


@dataclass(frozen=True)
class Passage:
    """A sentence, or a few short ones."""

    start: int
    text: str
    fixed: tuple[Span, ...]
    """Within `text`: protected spans, addresses, markup and code."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def kept(self) -> list[str]:
        return [self.text[start:end] for start, end in self.fixed]

    def edits(self, rewrite: str) -> list[Edit] | None:
        """The rewrite as edits between the fixed spans. None if it lacks one, or moved it."""
        between, rest = [], rewrite
        for kept in self.kept:
            before, found, rest = rest.partition(kept)
            if not found:
                return None
            between.append(before)
        bounds = [0, *(at for span in self.fixed for at in span), len(self.text)]
        return [
            Edit(self.start + start, self.start + end, new, "paraphrase")
            for start, end, new in zip(bounds[::2], bounds[1::2], [*between, rest], strict=True)
            if new != self.text[start:end]
        ]


def find_passages(task: Task) -> list[Passage]:
    """Those that begin in what the model reads. One with fixed spans is a single sentence."""
    fixed, passages = _fixed_spans(task), list[Passage]()
    for start, end in _sentences(task.text):
        if end <= task.window[0] or start >= task.window[1] or end - start > _MOST_CHARACTERS:
            continue
        last = passages[-1] if passages else None
        if last and end - last.start <= _USUAL_CHARACTERS and not _within(fixed, last.start, end):
            start = passages.pop().start
        passages.append(Passage(start, task.text[start:end], _within(fixed, start, end)))
    return passages


def _sentences(text: str) -> Iterator[Span]:
    for start, end in split_sentences(text):
        yield from (clause.span() for clause in _CLAUSE.finditer(text, start, end))


def _fixed_spans(task: Task) -> list[Span]:
    """In order, with those that touch joined."""
    not_prose = ((end, start) for (_, end), (start, _) in pairwise(prose_spans(task.text)))
    joined: list[Span] = []
    for start, end in sorted(span for span in (*not_prose, *task.protected) if span[0] < span[1]):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def _within(spans: list[Span], start: int, end: int) -> tuple[Span, ...]:
    return tuple(
        (max(first, start) - start, min(last, end) - start)
        for first, last in spans
        if first < end and start < last
    )
