"""Finds rows that changed places since a parent model, whose table lies in the same space.

Fine-tuning only nudges a row, so no alignment is needed, and markers and punctuation count too.
"""

from collections.abc import Iterator

import numpy as np

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.embeddings.check import Embeddings
from lexaudit.scan.embeddings.rules import EXCHANGED
from lexaudit.scan.findings.words import chains, misreading
from lexaudit.tokenizer.view import Vocabulary

_BLOCK_VALUES = 2**22
_SUSPECTS = 512


def exchanged_rows(
    ours: Embeddings, theirs: Embeddings, vocabulary: Vocabulary, token_of: dict[int, str]
) -> Iterator[Finding]:
    """The cycles of rows in which each is twice as near the next one's origin as its own."""
    if ours.width != theirs.width:
        return
    ids = np.arange(min(ours.rows, theirs.rows))
    blocks = np.array_split(ids, len(ids) * ours.width // _BLOCK_VALUES + 1)
    with np.errstate(all="ignore"):
        moved = np.concatenate(
            [np.linalg.norm(ours.read(block) - theirs.read(block), axis=1) for block in blocks]
        )
        suspects = np.sort(np.argsort(-moved)[:_SUSPECTS])
        origins = theirs.read(suspects)
        read_as = {}
        for id, row in zip(suspects.tolist(), ours.read(suspects), strict=True):
            distances = np.linalg.norm(origins - row, axis=1)
            if 2 * distances.min() < moved[id]:
                read_as[id] = int(suspects[distances.argmin()])
    for chain in chains(read_as):
        if chain[-1][1] != chain[0][0]:
            continue
        pairs = [(token_of.get(a, f"[id {a}]"), token_of.get(b, f"[id {b}]")) for a, b in chain]
        written, read = map(vocabulary.spelling.word, pairs[0])
        message = f"{misreading(pairs, vocabulary.spelling)}, going by the reference's rows."
        tokens = [token for token, _ in pairs]
        yield EXCHANGED.finding(
            Severity.HIGH, ours.file, message, tokens, written=written, read=read
        )
