"""Sentence spans, and the sentences that a set of edits touches."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from lexaudit.core.edits import Edit, apply_edits

_BREAK = re.compile(
    r"(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\bvs)(?<!\bMrs)(?<!\b[A-Za-z])(?<!\.)"
    r"(?P<stop>[.!?][\"'”’)\]]{0,3})(?=\s)|\n[ \t\r]{0,8}\n|<br ?/?>|</?p>"
)
# Unpunctuated text is cut into pieces that fit any entailment model's window twice over.
_PIECE = re.compile(r"\S+(?:\s+\S+){0,59}")


@lru_cache(maxsize=256)
def _spans(text: str) -> tuple[tuple[int, int], ...]:
    spans: list[tuple[int, int]] = []
    start = 0
    for found in _BREAK.finditer(text):
        end = found.end() if found["stop"] else found.start()
        spans += [piece.span() for piece in _PIECE.finditer(text, start, end)]
        start = found.end()
    return (*spans, *(piece.span() for piece in _PIECE.finditer(text, start)))


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The span of each sentence, without the space around it, and of 60 words at most."""
    return list(_spans(text))


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in _spans(text)]


def count_words(text: str) -> int:
    return len(text.split())


def sentence_at(text: str, position: int) -> tuple[int, int]:
    spans = _spans(text)
    return spans[max(bisect_right(spans, position, key=lambda span: span[0]) - 1, 0)]


def edited_passages(text: str, edits: Sequence[Edit]) -> list[tuple[str, str]]:
    """Each sentence that holds an edit, before and after."""
    by_sentence: defaultdict[tuple[int, int], list[Edit]] = defaultdict(list)
    for edit in sorted(edits):
        by_sentence[sentence_at(text, edit.start)].append(edit)
    passages = []
    for (start, end), inside in by_sentence.items():
        start, end = min(start, inside[0].start), max(end, inside[-1].end)
        moved = [replace(edit, start=edit.start - start, end=edit.end - start) for edit in inside]
        passages.append((text[start:end], apply_edits(text[start:end], moved)))
    return passages
