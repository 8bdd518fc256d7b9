"""Merges and scores decide how a word is cut, and so which rows the model is given."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.changes.comparison import Comparison
from lexaudit.scan.reading import misread
from lexaudit.scan.rule import Rule
from lexaudit.scan.words import (
    name_tokens,
)

RULE = Rule("cutting-changed", "Merges or scores were changed")


def check(comparison: Comparison) -> Iterator[Finding]:
    ours, theirs, merges = comparison.ours, comparison.theirs, comparison.merges
    if ours.algorithm != theirs.algorithm and "wordlevel" not in (ours.algorithm, theirs.algorithm):
        message = (
            f"Words are cut by {ours.algorithm}, where {comparison.against} uses "
            f"{theirs.algorithm}."
        )
        yield RULE.finding(Severity.HIGH, ours.file, message)
    elif theirs.merges and ours.format == "vocab.json" and ours.merges is None:
        severity = Severity.HIGH if comparison.strict else Severity.LOW
        yield RULE.finding(
            severity, ours.file, f"There are no merges, which {comparison.against} has."
        )
    for tokens, file, change in (
        (list(map("".join, merges.removed)), ours.merges_file, "The merge for {} is missing"),
        (list(map("".join, merges.new)), ours.merges_file, "There is a new merge for {}"),
        (
            list(map("".join, merges.reordered)),
            ours.merges_file,
            "The merge for {} has another rank",
        ),
        (comparison.rescored, ours.file, "The score of {} has changed"),
    ):
        if not tokens:
            continue
        message = (
            f"{change.format(name_tokens(tokens, ours.spelling))}, going by {comparison.against}."
        )
        written = read = None
        for word in misread(ours, theirs, comparison.meaning, tokens[:50], join=False)[:1]:
            written, read = (
                ours.spelling.word(word.piece),
                " ".join(map(ours.spelling.word, word.tokens)),
            )
        yield RULE.finding(
            Severity.HIGH, file or ours.file, message, tokens, written=written, read=read
        )
