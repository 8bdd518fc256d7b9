"""The stored labels, joined to the texts that they name."""

import gzip
import json
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.common import prepared, text_key
from lexaudit.lexicon.places import Place, editable_places
from lexaudit.lexicon.words import find_words

Label = dict[str, Any]


@cache
def texts_of(data: Path, name: str) -> dict[str, str]:
    """By their hashes."""
    with gzip.open(prepared(data, f"data/{name}.jsonl.gz"), "rt") as file:
        return {text_key(text := json.loads(line)["text"]): text for line in file}


def labelled_text(data: Path, label: Label) -> str:
    if label["text"] not in (texts := texts_of(data, label["set"])):
        sys.exit(f"{label['set']} lacks a labelled text; prepare it again, from its source.")
    return texts[label["text"]]


def labelled_places(data: Path, labels: Iterable[Label]) -> Iterator[tuple[Place, dict[str, bool]]]:
    """Each place in its sentence, with the verdict on each substitute."""
    for label in labels:
        text = labelled_text(data, label)[slice(*label["sentence"])]
        text = text.lower() if label["lower"] else text
        for place in editable_places(text, find_words(text)):
            if [place.span.start, place.span.end] == label["span"] and place.synonyms:
                yield place, dict.fromkeys(label["no"], False) | dict.fromkeys(label["yes"], True)
