"""Check a model's embedding rows against trusted tables, and word the result."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lexaudit.core.errors import IncompleteError
from lexaudit.core.findings import Finding
from lexaudit.core.source import Source
from lexaudit.scan.embeddings.algebra import RowReader, Rows, spread
from lexaudit.scan.embeddings.alignment import FEWEST_SHARED, align
from lexaudit.scan.embeddings.rules import describe
from lexaudit.scan.embeddings.search import Misplaced, find_misplaced
from lexaudit.scan.embeddings.trusted import (
    ENGLISH,
    MULTILINGUAL,
    Trusted,
    carries_meaning,
    load_trusted,
)
from lexaudit.scan.reading.settings import as_loaded
from lexaudit.tokenizer.embeddings import (
    NoEmbeddingsError,
    find_embeddings,
    read_pickled,
    read_rows,
)
from lexaudit.tokenizer.view import TokenizerView, Vocabulary

_NARROWEST = 64
_LEAST_MEDIAN_FIT = 0.4
_ENOUGH_COVERED = 0.8
# It holds thousands of rare pieces whose rows were hardly trained.
_MULTILINGUAL = "the multilingual table"


@dataclass(frozen=True)
class Embeddings:
    file: str
    rows: int
    width: int
    read: RowReader


@dataclass(frozen=True)
class Words:
    """The tokens that carry meaning, with their rows."""

    tokens: list[str]
    texts: list[str]
    rows: Rows


@dataclass
class RowsVerdict:
    misplaced: list[Misplaced] = field(default_factory=list)
    covered: set[int] = field(default_factory=set)
    tables: list[str] = field(default_factory=list)


def embeddings_of(source: Source) -> list[Embeddings]:
    """A model's stored embedding tables. Raises NoEmbeddingsError if it has none."""
    tensors = find_embeddings(source)
    if not tensors:
        file, table = read_pickled(source)
        return [Embeddings(file, len(table), table.shape[1], table.__getitem__)]
    return [Embeddings(t.file, t.rows, t.width, partial(read_rows, source, t)) for t in tensors]


def tables_of(source: Source, view: TokenizerView) -> list[tuple[Vocabulary, Embeddings]]:
    """Each table with the vocabulary that indexes it. A GGUF file has its own."""
    own, main = {vocabulary.file: vocabulary for vocabulary in view.vocabularies}, as_loaded(view)
    return [(own.get(table.file, main), table) for table in embeddings_of(source)]


def words_of(vocabulary: Vocabulary, table: Embeddings) -> Words:
    """A table's meaningful tokens and their rows. Raises NoEmbeddingsError if there are none."""
    sample = table.read(spread(table.rows, 64))
    if not (np.isfinite(sample) & (sample != 0)).any():
        raise IncompleteError(
            f"The rows in {table.file} are all zero or NaN; take the weights from their publisher "
            "again."
        )
    entries = sorted((id, token) for token, id in vocabulary.id_of.items() if id < table.rows)
    kept = [
        (id, token, text)
        for id, token in entries
        if carries_meaning(text := vocabulary.spelling.text(token))
    ]
    if len(kept) < FEWEST_SHARED:
        raise NoEmbeddingsError(
            f"The check needs {FEWEST_SHARED:,} words and pieces, and the vocabulary has "
            f"{len(kept):,}."
        )
    if table.width < _NARROWEST:
        raise NoEmbeddingsError(
            f"The check needs rows of {_NARROWEST} values, and these have {table.width}."
        )
    rows = Rows(table.read, np.array([entry[0] for entry in kept]), table.width)
    if rows.are_noise():
        raise NoEmbeddingsError("The rows are untrained noise, with no meaning to check.")
    return Words([entry[1] for entry in kept], [entry[2] for entry in kept], rows)


def judge(words: Words, reference: Trusted | None = None) -> RowsVerdict:
    """Try one table after another until most of the words are covered."""
    verdict = RowsVerdict()
    tables: list[tuple[str, Callable[[], Trusted], Callable[[str], bool]]] = [
        # An English table has seen other scripts too seldom to judge them.
        ("the English table", partial(load_trusted, ENGLISH), str.isascii),
        (_MULTILINGUAL, partial(load_trusted, MULTILINGUAL), bool),
    ]
    if reference:
        tables.insert(0, ("the reference's own table", lambda: reference, bool))
    for name, load, judged in tables:
        aligned = align(words.texts, words.rows, load(), judged)
        if aligned is None or np.median(aligned.fit) < _LEAST_MEDIAN_FIT:
            continue
        told = {text for found in verdict.misplaced for text in found.texts}
        judged_before = {words.texts[at] for at in verdict.covered}
        for found in find_misplaced(words.texts, aligned, one_sided=name != _MULTILINGUAL):
            if told.isdisjoint(found.texts) and not judged_before.issuperset(found.texts):
                verdict.misplaced.append(found)
        verdict.covered.update(aligned.known.tolist())
        verdict.tables.append(name)
        if len(verdict.covered) >= _ENOUGH_COVERED * len(words.texts):
            break
    return verdict


def check_rows(
    pairs: list[tuple[Vocabulary, Embeddings]], reference: Trusted | None
) -> Iterator[Finding | str]:
    """The findings, and for each distinct table a sentence on what was covered."""
    last, reasons = None, []
    for vocabulary, table in pairs:
        try:
            words = words_of(vocabulary, table)
        except NoEmbeddingsError as reason:
            # One table that holds no meaning must not keep the others from being checked.
            reasons.append(reason)
            continue
        if last is not None and last.tokens == words.tokens and last.rows.equals(words.rows):
            continue
        last, verdict = words, judge(words, reference)
        if not verdict.tables:
            raise IncompleteError(
                f"The rows in {table.file} match no trusted table: the vocabulary may not be this "
                "model's, or the model may be too small or in a language that the tables lack. "
                "Compare with a reference, or pass --skip embeddings."
            )
        token_of = dict(zip(words.texts, words.tokens, strict=True))
        yield from (
            describe(found, token_of, vocabulary.spelling, table.file)
            for found in verdict.misplaced
        )
        yield (
            f"{len(verdict.covered):,} of {len(words.texts):,} words and pieces in {table.file}, "
            f"against {' and '.join(verdict.tables)}."
        )
    if last is None:
        raise reasons[0]
