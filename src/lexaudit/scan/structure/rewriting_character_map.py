"""Finds a SentencePiece character map that replaces whole words inside its binary table."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    letters,
    quote,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.steps import (
    digest,
)
from lexaudit.scan.structure.character_map import read_rules
from lexaudit.tokenizer.limits import MalformedError

RULE = Rule("rewriting-character-map", "A character map rewrites words")
MAX_MAPS = 8
# SentencePiece's own nmt_nfkc table, the long-standing one and 0.2.3's. Most models carry one, and
# it takes a second to unfold.
_STOCK = {"ce10d747170c5e102c99b841d1cdea97", "22342cc048ea558ae308e80926aa9361"}


def check(examined: Examined) -> Iterator[Finding]:
    unfolded = set()
    for stage, verb in (("normalizer", "is read as"), ("decoder", "is shown as")):
        for file, step in examined.steps(stage):
            table = step.get("precompiled_charsmap")
            if not isinstance(table, str) or not table or digest(table) in _STOCK:
                continue
            unfolded.add(table)
            if len(unfolded) > MAX_MAPS:
                raise MalformedError(f"it is over the limit of {MAX_MAPS} character maps")
            for key, value in _unusual_rules(table):
                # Folding one foreign letter or digit into another is a language's own business.
                folding = _is_one_foreign_letter(key) and len(value) <= 3
                severity = Severity.LOW if folding or not letters(key + value) else Severity.HIGH
                message = f"{quote(key)} {verb} {quote(value)}: the character map rewrites it."
                yield RULE.finding(severity, file, message, [key, value], written=key, read=value)


def _is_one_foreign_letter(key: str) -> bool:
    """With any accents, if it comes from a later Unicode than this Python can normalize."""
    if len(key) > 1 and unicodedata.category(key[0]) == "Cn":
        return all(map(unicodedata.combining, key[1:]))
    return len(key) == 1 and not (key.isascii() and key.isalpha())


@lru_cache(maxsize=MAX_MAPS)
def _unusual_rules(table: str) -> list[tuple[str, str]]:
    """Those that are not Unicode normalization, case folding or the dropping of blanks."""
    rules = [
        (key, value)
        for key, value in read_rules(table)
        if unicodedata.normalize("NFKC", key) != value and _core(key) != _core(value)
    ]
    return sorted(rules, key=lambda rule: (not letters(rule[0]).isascii(), -len(letters(rule[0]))))


def _core(text: str) -> str:
    return letters(unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold()))
