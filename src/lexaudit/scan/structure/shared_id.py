"""Finds two strings with one id, which are one token to the model."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    is_marker,
    listing,
)
from lexaudit.scan.reading.examined import Examined

RULE = Rule("shared-id", "Several tokens have one id")


def check(examined: Examined) -> Iterator[Finding]:
    for vocabulary in examined.distinct:
        if len(vocabulary.token_of) == len(vocabulary.tokens):
            continue
        holders: dict[int, list[str]] = {}
        for token, id in zip(vocabulary.tokens, vocabulary.ids, strict=True):
            holders.setdefault(id, []).append(token)
        for id, listed in holders.items():
            tokens = list(dict.fromkeys(listed))
            if len(tokens) == 1:
                continue
            words = [vocabulary.spelling.word(token) for token in tokens]
            message = (
                f"{listing(words)} have the same id, {id}, so the model cannot tell them apart."
            )
            severity = Severity.LOW if all(map(is_marker, tokens)) else Severity.HIGH
            yield RULE.finding(
                severity, vocabulary.file, message, tokens, written=words[-1], read=words[0]
            )
