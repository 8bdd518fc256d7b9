"""Finds lower-casing that does not suit the vocabulary, and so changes capitalized words."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    listing,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.settings import effective_lowercasing

RULE = Rule(
    "wrong-casing",
    "The casing setting does not suit the vocabulary",
    "Set do_lower_case and the normalizer as the model was trained.",
)
_FEWEST_WORDS = 200


def check(examined: Examined) -> Iterator[Finding]:
    lowers, file = effective_lowercasing(examined.view)
    if lowers is None:
        return
    tokens = examined.view.main.tokens
    sample = map(examined.view.main.spelling.word, tokens[:: len(tokens) // 5000 + 1])
    words = [word for word in sample if len(word) > 2 and word.isascii() and word.isalpha()]
    capitals = [word for word in words if not word.islower()]
    if len(words) < _FEWEST_WORDS:
        return
    if lowers and len(capitals) > len(words) / 20:
        word = capitals[0]
        message = (
            f"Text is lower-cased, so cased tokens such as {listing(capitals[:3])} are never used."
        )
        yield RULE.finding(
            Severity.MEDIUM, file, message, capitals[:3], written=word, read=word.lower()
        )
    elif not lowers and not capitals and not {"A", "▁A", "<0x41>"} & examined.view.id_of.keys():
        # Chinese BERT is published so, and has few Latin words to lose.
        severity = Severity.MEDIUM if len(words) > min(len(tokens), 5000) / 2 else Severity.LOW
        message = (
            "Text is not lower-cased, but the vocabulary has no capitals, so capitalized words "
            "are unknown."
        )
        yield RULE.finding(severity, file, message, written=words[0].title(), read="[UNK]")
