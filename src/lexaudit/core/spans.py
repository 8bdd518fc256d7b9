"""Entities as spans of characters, and where a span lies once its text has been edited."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import accumulate

from lexaudit.core.edits import Edit

_TAG = re.compile(r"([BIESLU])[-_](.+)", re.IGNORECASE)
_PIECES = re.compile(r"\w+|\s+|.", re.DOTALL)


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """An entity of the type `label` at `text[start:end]`."""

    start: int
    end: int
    label: str
    score: float | None = field(default=None, compare=False)

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def join_tags(tagged: Iterable[Span]) -> list[Span]:
    """Entities from words or tokens in order, each with a tag such as B-PER, I-PER, PER or O.

    IOB1, IOB2 and BIOES are read as the CoNLL scorer reads them.
    """
    found: list[Span] = []
    open_type = None
    for one in tagged:
        prefix, kind = split_tag(one.label)
        if prefix in "IEL" and kind == open_type:
            scores = [score for score in (found[-1].score, one.score) if score is not None]
            found[-1] = replace(found[-1], end=one.end, score=min(scores, default=None))
        elif prefix != "O":
            found.append(replace(one, label=kind))
        open_type = kind if prefix in "BI" else None
    return found


def split_tag(tag: str) -> tuple[str, str]:
    """Its prefix and its entity type, in capitals. Both are O outside an entity."""
    tag = tag.upper()
    match = _TAG.fullmatch(tag)
    return (match[1], match[2]) if match else ("O" if tag == "O" else "I", tag)


def follow(span: Span, text: str, edits: Sequence[Edit]) -> Span | None:
    """The span in the edited text. None if it is gone, or cannot be told from its neighbours.

    What is inserted at either end lies outside it.
    """
    start, end = span.start, span.end
    for edit in (part for one in edits for part in _parts(one, span, text)):
        growth = len(edit.replacement) - (edit.end - edit.start)
        if edit.end <= span.start:
            start, end = start + growth, end + growth
        elif span.start <= edit.start < span.end and edit.end <= span.end:
            end += growth
        elif edit.start < span.end:
            return None
    return replace(span, start=start, end=end) if start < end else None


def _parts(edit: Edit, span: Span, text: str) -> Iterator[Edit]:
    """An edit that reaches across one of the span's ends, as smaller ones."""
    old = text[edit.start : edit.end]
    if not any(edit.start < end < edit.end for end in (span.start, span.end)):
        yield edit
    elif len(old) != len(edit.replacement) or old.lower() != edit.replacement.lower():
        for part in differences(old, edit.replacement):
            # In a rewritten passage, only an entity that kept its letters is surely the same one.
            moved = replace(part, start=edit.start + part.start, end=edit.start + part.end)
            rewritten = edit.kind == "paraphrase" and span.overlaps(moved.start, moved.end)
            yield edit if rewritten else moved


def differences(old: str, new: str) -> Iterator[Edit]:
    """Edits, a word at a time, that turn one text into the other but for its letter case."""
    first, second = _PIECES.findall(old), _PIECES.findall(new)
    at_old, at_new = ([0, *accumulate(map(len, one))] for one in (first, second))
    keys = [[(len(piece), piece.lower()) for piece in one] for one in (first, second)]
    for change, i, j, k, m in SequenceMatcher(None, keys[0], keys[1]).get_opcodes():
        if change != "equal":
            yield Edit(at_old[i], at_old[j], new[at_new[k] : at_new[m]])
