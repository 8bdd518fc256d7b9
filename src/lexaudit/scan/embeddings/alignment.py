"""A model's rows and the trusted vectors of their strings, side by side in one space."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lexaudit.scan.embeddings.algebra import (
    Indices,
    Rows,
    correlate,
    gathered,
    in_blocks,
    spread,
    unit,
)
from lexaudit.scan.embeddings.trusted import Trusted
from lexaudit.tokenizer.embeddings import Table

FEWEST_SHARED = 1500
DIMENSIONS = 256
MOST_AXES = 512
_MOST_FITTED = 20_000
_PAIRS_FOR_A_DIMENSION = 24
_COMMON_WORDS = 12_000


@dataclass(frozen=True)
class Alignment:
    """Rows and trusted vectors in one space. All have length 1; a product of two is a fit."""

    known: Indices
    """Positions among the model's texts of those that the trusted table knows."""
    rows: Table
    """The model's row for each known text."""
    meanings: Table
    """The trusted vector for each known text."""
    fit: Table
    """How well each known text's row suits that text."""
    unknown: Indices
    unknown_rows: Table
    absent: list[str]
    """Common words that the vocabulary lacks."""
    absent_meanings: Table


def align(
    texts: list[str], rows: Rows, trusted: Trusted, judged: Callable[[str], bool]
) -> Alignment | None:
    """The rows beside the trusted table, or None if it knows too few of the `judged` texts."""
    lowered = list(map(str.lower, texts))
    uncased = sum(map(str.__ne__, texts, lowered)) < len(texts) / 100
    lookup = trusted.lookup(uncased)
    places = np.array([lookup.get(text, -1) if judged(text) else -1 for text in texts])
    known, unknown = np.flatnonzero(places >= 0), np.flatnonzero(places < 0)
    if len(known) < FEWEST_SHARED:
        return None
    present = set(texts)
    absent = [
        text
        for text in trusted.texts[:_COMMON_WORDS]
        if len(text) > 3
        and text[0] == " "
        and text[1:].isalpha()
        and judged(text)
        and (text.lower() if uncased else text) not in present
    ]
    fitted = known[spread(len(known), _MOST_FITTED)]
    # With more axes than the pairs can pin down, any row could be made to fit any word.
    axes = min(MOST_AXES, len(fitted) // _PAIRS_FOR_A_DIMENSION)
    pairs = (
        (rows.directions(block), trusted.rows(places[block])[:, :axes])
        for block in in_blocks(fitted)
    )
    ours, theirs = correlate(pairs, axes, DIMENSIONS)

    def meanings(positions: Indices) -> Table:
        width = theirs.shape[1]
        return gathered(lambda some: unit(trusted.rows(some)[:, :axes] @ theirs), positions, width)

    own_rows, own_meanings = rows.projected(known, ours), meanings(places[known])
    absent_places = np.array(
        [lookup[text.lower() if uncased else text] for text in absent], np.intp
    )
    return Alignment(
        known,
        own_rows,
        own_meanings,
        np.einsum("ij,ij->i", own_rows, own_meanings),
        unknown,
        rows.projected(unknown, ours),
        absent,
        meanings(absent_places),
    )
