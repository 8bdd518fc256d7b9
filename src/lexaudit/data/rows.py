"""A row of classification data."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Row:
    index: int
    """Position among the file's data rows, from 0. Empty rows are not counted."""
    text: str
    label: str | None = None
    """As the file spells it, trimmed."""
    pair: str | None = None
    """The second text, for a sentence-pair or aspect model."""
    problem: str | None = None
    """Why the row cannot be used."""
