"""The one edit that a disguise makes in a piece of a word."""

import unicodedata
from collections.abc import Iterator

from lexaudit.attack.methods.contract import Task
from lexaudit.attack.methods.pieces import Piece
from lexaudit.core.edits import Edit
from lexaudit.lexicon.characters.disguises import (
    DROPPED_ACCENT,
    JOINED,
    SEEN_KINDS,
    WIDTH,
    Disguise,
)
from lexaudit.lexicon.typos import is_no_word, typos

_VIRAMA = 9
# In a longer text many words would be s p a c e d o u t, and a reader loses where each ends.
_MOST_WORDS_TO_SPACE_OUT = 14
TYPO = Disguise("typo", "typo", lambda _: (), letters=0)
"""Stands for a slip in the whole word."""


def honest_slips(language: str | None) -> list[Disguise]:
    """What people type with no wish to deceive. East Asian keyboards have letters in two widths."""
    return [TYPO, DROPPED_ACCENT, *[WIDTH] * (language in ("ja", "ko", "zh"))]


def edit_for(task: Task, piece: Piece, disguise: Disguise) -> Edit | None:
    """The piece in that disguise. One that shows goes only into a word's first piece."""
    first = piece.word[0]
    if disguise.kind in SEEN_KINDS and piece.start > first and piece.end - piece.start > 1:
        return None
    if disguise is JOINED or not disguise.letters:
        edits = _respelt(task, piece.word, disguise) if piece.start == first else iter(())
    else:
        edits = _disguised(task, piece, disguise)
    return next((edit for edit in edits if task.may_edit(edit.start, edit.end)), None)


def _respelt(task: Task, word: tuple[int, int], disguise: Disguise) -> Iterator[Edit]:
    text, (start, end) = task.text, word
    if disguise is JOINED:
        start, end = end, end + 1
        if not (text[start - 1].isalpha() and text[end : end + 1].isalpha()):
            return
    elif text[start - 1 : start].isdigit() or text[end : end + 1].isdigit():
        return
    old = text[start:end]
    forms = typos(old, task.language or "en") if disguise is TYPO else disguise.forms(old)
    if text.count(" ") >= _MOST_WORDS_TO_SPACE_OUT:
        forms = [form for form in forms if form.count(" ") < 2]
    # Each row takes another form, so that a run shows which of them the model falls for.
    turn = task.index % len(forms) if forms and disguise is not TYPO else 0
    yield from (Edit(start, end, form, disguise.kind) for form in forms[turn : turn + 1])


def _disguised(task: Task, piece: Piece, disguise: Disguise) -> Iterator[Edit]:
    """From the middle of the piece outward, where an edit leaves the least of it whole."""
    text, (first, last) = task.text, piece.word
    middle = (piece.start + piece.end - disguise.letters - disguise.after) / 2
    for start in sorted(range(piece.start, piece.end), key=lambda at: abs(at - middle)):
        end = start + disguise.letters
        if start - disguise.before < first or end + disguise.after > last:
            continue
        # Two letters may not reach into the next piece's edit. Wide letters pair off.
        if end > piece.end and (piece.end - piece.start > 1 or (start - first) % 2 == 0):
            continue
        if not _is_boundary(text, end) or (disguise.letters > 1 and not text[start:end].isalpha()):
            continue
        for form in disguise.forms(text[start:end]):
            spelling = text[first:start] + form + text[end:last]
            if disguise.kind != "accent" or is_no_word(spelling, task.language or "en"):
                yield Edit(start, end, form, disguise.kind)


def _is_boundary(text: str, at: int) -> bool:
    """Whether an edit may end here: not between a letter and its mark, nor within a conjunct."""
    joined = at < len(text) and unicodedata.category(text[at])[0] == "M"
    return not joined and not (at and unicodedata.combining(text[at - 1]) == _VIRAMA)
