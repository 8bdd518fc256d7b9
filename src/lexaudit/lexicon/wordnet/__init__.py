"""Synonyms and antonyms from WordNet 3.0, in a table that scripts/build_wordnet.py makes."""

import json
import lzma
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def _table() -> dict[str, Any]:
    return dict(json.loads(lzma.decompress((files(__name__) / "table.json.xz").read_bytes())))


def synonyms(word: str) -> list[str]:
    """The words that share a sense with this dictionary form, commonest sense first."""
    lemma = word.lower()
    found = (
        other
        for table in _table().values()
        for synset in table["senses"].get(lemma, ())
        for other in table["synsets"][synset].split()
    )
    return [other for other in dict.fromkeys(found) if other != lemma]


def antonyms(word: str) -> list[str]:
    found = (
        other for table in _table().values() for other in table["antonyms"].get(word.lower(), ())
    )
    return list(dict.fromkeys(found))
