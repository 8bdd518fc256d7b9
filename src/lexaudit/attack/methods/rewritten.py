"""From a text that someone rewrote to the edits that make it."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

import regex

from lexaudit.core.edits import Edit
from lexaudit.lexicon.words import Stretch

_TOKEN = regex.compile(r"\w+|\W")


def edits_to(text: str, new: str, fixed: Iterable[Stretch], kind: str) -> tuple[Edit, ...]:
    """One edit between each two `fixed` spans. None at all if `new` lost or moved one of those."""
    edits, start, rest = [], 0, new
    for first, last in joined(fixed):
        before, found, rest = rest.partition(text[first:last])
        if not found:
            return ()
        edits.append(_trimmed(text[start:first], before, start, kind))
        start = last
    edits.append(_trimmed(text[start:], rest, start, kind))
    return tuple(edit for edit in edits if edit.replacement or edit.start < edit.end)


def joined(spans: Iterable[Stretch]) -> list[Stretch]:
    """In order, with those that touch made one."""
    found: list[Stretch] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if found and start <= found[-1][1]:
            start, end = found[-1][0], max(end, found.pop()[1])
        found.append((start, end))
    return found


def _trimmed(old: str, new: str, start: int, kind: str) -> Edit:
    """Without the whole words that the two share at each end."""
    head = _shared(_TOKEN.findall(old), _TOKEN.findall(new))
    tail = _shared(*(_TOKEN.findall(one[head:])[::-1] for one in (old, new)))
    return Edit(start + head, start + len(old) - tail, new[head : len(new) - tail], kind)


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    return sum(len(token) for token, _ in pairs)
