"""Run layer 3 on one tokenizer: find the tables that it indexes, and check their rows."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from lexaudit.core.errors import IncompleteError
from lexaudit.core.findings import Finding
from lexaudit.core.source import Source
from lexaudit.scan.embeddings.check import Embeddings, check_rows, tables_of
from lexaudit.scan.embeddings.parent_rows import exchanged_rows
from lexaudit.scan.findings.words import listing
from lexaudit.scan.locks.model_files import is_inert
from lexaudit.scan.reading.places import weight_homes
from lexaudit.scan.runner.reference import Reference
from lexaudit.tokenizer.embeddings import NoEmbeddingsError
from lexaudit.tokenizer.view import TokenizerView, Vocabulary
from lexaudit.tokenizer.weights import weight_format

Tables = list[tuple[Vocabulary, Embeddings]]


def tables_for(model: Source, source: Source, view: TokenizerView) -> Tables:
    """The tables that the tokenizer in `source` indexes, each by its path from there."""
    tables, reasons = [], []
    for home in weight_homes(model, source):
        try:
            for vocabulary, table in tables_of(home, view):
                file = posixpath.relpath(f"/{home.prefix}{table.file}", f"/{source.prefix}")
                tables.append((vocabulary, replace(table, file=file)))
        except NoEmbeddingsError as reason:
            reasons.append(reason)
    if not tables:
        raise reasons[0]
    return tables


def check_meanings(
    source: Source, tables: Tables, reference: Reference | None, place: str
) -> Iterator[Finding | str]:
    """The findings, and sentences on what was covered and what was not."""
    yield from check_rows(tables, reference.table(place) if reference else None)
    yield "Rows of markers and punctuation have no meaning to check."
    read = {(posixpath.dirname(table.file), weight_format(table.file)) for _, table in tables}
    unread = [
        file
        for file in source.files
        if (weight_format(file) or (file.endswith(".bin") and not is_inert(file)))
        and (posixpath.dirname(file), weight_format(file)) not in read
    ]
    if unread:
        yield f"Not read by this layer: {listing(unread)}."


def check_places(
    view: TokenizerView, tables: Tables, reference: Reference, place: str
) -> Iterator[Finding]:
    """The exchanges that a reference model's own rows show."""
    token_of = {id: token for token, id in view.id_of.items()}
    # A lock has no rows, and the layer for the whole model names weights that cannot be read.
    with suppress(IncompleteError):
        theirs = reference.rows(place)
        for vocabulary, table in tables:
            yield from exchanged_rows(table, theirs, vocabulary, token_of | vocabulary.token_of)
