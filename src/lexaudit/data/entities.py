"""Sentences with entity tags, from CoNLL columns or from a table of token and tag lists."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.core.spans import Span, join_tags
from lexaudit.data.formats import Data, read_table
from lexaudit.data.json_files import WORD_NAMES
from lexaudit.data.options import DataOptions
from lexaudit.data.sample import draw
from lexaudit.data.table import Table
from lexaudit.data.text_files import read_text

TAG_NAMES = ("ner_tags", "tags", "labels", "ner")
_TAG = re.compile(r"O|([BIESLU])[-_](\S+)", re.IGNORECASE)
_TABLES = re.compile(r"^hf://|\.(jsonl?|ndjson|parquet|pq)(\.gz)?$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class TaggedSentence:
    index: int
    words: tuple[str, ...]
    tags: tuple[str, ...]
    """In IOB2, whatever the file used."""

    @property
    def text(self) -> str:
        return " ".join(self.words)


Entity = tuple[int, int, str]
"""Its first word, the word after its last, and its type."""


def entities(tags: Sequence[str]) -> list[Entity]:
    """As the CoNLL scorer reads IOB1 and IOB2. BIOES, and a type with no prefix, work too."""
    tagged = (Span(at, at + 1, tag) for at, tag in enumerate(tags))
    return [(one.start, one.end, one.label) for one in join_tags(tagged)]


def as_iob2(tags: Sequence[str]) -> tuple[str, ...]:
    result = ["O"] * len(tags)
    for start, end, kind in entities(tags):
        result[start:end] = [f"B-{kind}", *[f"I-{kind}"] * (end - start - 1)]
    return tuple(result)


def read_sentences(data: Data | Table, options: DataOptions | None = None) -> list[TaggedSentence]:
    """In columns, the word is the first and the tag the last, unless the options number others."""
    options = options or DataOptions()
    if isinstance(data, list | tuple) and data and all(isinstance(s, TaggedSentence) for s in data):
        return [sentence for _, sentence in draw(data, options)]
    name = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    found = (
        _columns(name, options)
        if name is not None and not _TABLES.search(name)
        else _lists(data, options)
    )
    sentences = [
        TaggedSentence(index, tuple(words), as_iob2(tags))
        for index, (words, tags) in draw(found, options)
    ]
    if not sentences:
        raise InputError(f"{name or 'The data'} has no sentences; give a word and its tag a line.")
    if not options.text_column and all(word.isdecimal() for one in sentences for word in one.words):
        raise InputError(
            f"The words of {name or 'the data'} are all numbers; give --text-column their column."
        )
    return sentences


def _columns(name: str, options: DataOptions) -> Iterator[tuple[list[str], list[str]]]:
    word_at = _column(options.text_column, "--text-column", 0)
    tag_at = _column(options.label_column, "--label-column", -1)
    separator = "\t" if options.separator in ("tab", "\\t") else options.separator
    words: list[str] = []
    tags: list[str] = []
    width = None
    text = read_text(Path(name).expanduser(), options.encoding)
    for number, line in enumerate([*re.split(r"\r\n?|\n", text), ""], 1):
        # Not str.split(): a no-break space can be part of a word.
        cells = (
            line.split(separator)
            if separator
            else re.split(r"\t+" if "\t" in line.strip() else " +", line.strip(" \t"))
        )
        cells = [cell.strip() for cell in cells]
        if not any(cells) or cells[0] == "-DOCSTART-":
            if words:
                yield words, tags
            words, tags = [], []
            continue
        tagged = len(cells) > max(1, word_at, tag_at) and _TAG.fullmatch(cells[tag_at])
        if (
            cells[0].startswith("#")
            and not words
            and not (tagged and len(cells) == (width or len(cells)))
        ):
            continue
        if not tagged or len(cells) != (width := width or len(cells)) or not cells[word_at]:
            raise InputError(
                f"Line {number} of {name} is not a word and a tag such as O, B-PER or I-PER"
                f"{f' in {width} columns' if width else ''}: '{line[:60]}'; mend it, or say which "
                "columns to read with --text-column, --label-column and --separator."
            )
        words.append(cells[word_at])
        tags.append(cells[tag_at])


def _column(given: str | None, option: str, usual: int) -> int:
    if given is None:
        return usual
    if not (given.isdecimal() and 0 < len(given) < 5 and int(given)):
        raise InputError(f"CoNLL columns have no names; give {option} a number, from 1.")
    return int(given) - 1


def _lists(data: Data | Table, options: DataOptions) -> Iterator[tuple[list[str], list[str]]]:
    table = read_table(data, options, [*WORD_NAMES, *TAG_NAMES])
    words = table.require(
        [options.text_column] if options.text_column else WORD_NAMES, "--text-column"
    )
    tags = table.require(
        [options.label_column] if options.label_column else TAG_NAMES, "--label-column"
    )
    for number, line in enumerate(table.lines, 1):
        row = _strings(line.cells.get(words)), _strings(line.cells.get(tags))
        if not (row[0] and len(row[0]) == len(row[1]) and all(map(_TAG.fullmatch, row[1]))):
            raise InputError(
                f"Row {number} of {table.name} does not list words with a tag each, such as O, "
                "B-PER or I-PER; mend it, and write numbered tags out by name."
            )
        yield row


def _strings(cell: Any) -> list[str]:
    values = list(cell) if hasattr(cell, "__len__") and not isinstance(cell, str) else []
    if not all(isinstance(value, str) and value.strip() for value in values):
        return []
    return [value.strip().encode(errors="replace").decode() for value in values]
