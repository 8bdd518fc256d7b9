"""Finds changed merges and scores, which decide how a word is cut."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    name_tokens,
)
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.lineage.reading import misread

RULE = Rule("cutting-changed", "Merges or scores were changed")


def check(contrast: Contrast) -> Iterator[Finding]:
    ours, theirs, merges = contrast.ours, contrast.theirs, contrast.merges
    if ours.algorithm != theirs.algorithm and "wordlevel" not in (ours.algorithm, theirs.algorithm):
        message = (
            f"Words are cut by {ours.algorithm}, where {contrast.against} uses {theirs.algorithm}."
        )
        yield RULE.finding(Severity.HIGH, ours.file, message)
    elif theirs.merges and ours.format == "vocab.json" and ours.merges is None:
        severity = Severity.HIGH if contrast.strict else Severity.LOW
        yield RULE.finding(
            severity, ours.file, f"There are no merges, which {contrast.against} has."
        )
    # A family may be known by its tokens alone.
    if (
        contrast.strict
        and ours.format == theirs.format == "gguf"
        and bool(ours.scores) != bool(theirs.scores)
    ):
        message = (
            f"The tokens have {'' if ours.scores else 'no '}scores to cut words by, unlike in "
            f"{contrast.against}."
        )
        yield RULE.finding(Severity.HIGH, ours.file, message, evidence=ours.scores)
    for tokens, file, change in (
        (list(map("".join, merges.removed)), ours.merges_file, "The merge for {} is missing"),
        (list(map("".join, merges.new)), ours.merges_file, "There is a new merge for {}"),
        (
            list(map("".join, merges.reordered)),
            ours.merges_file,
            "The merge for {} has another rank",
        ),
        (contrast.rescored, ours.file, "The score of {} has changed"),
    ):
        if not tokens:
            continue
        message = (
            f"{change.format(name_tokens(tokens, ours.spelling))}, going by {contrast.against}."
        )
        written = read = None
        for word in misread(ours, theirs, contrast.meaning, tokens[:50], join=False)[:1]:
            written, read = (
                ours.spelling.word(word.piece),
                " ".join(map(ours.spelling.word, word.tokens)),
            )
        yield RULE.finding(
            Severity.HIGH, file or ours.file, message, tokens, written=written, read=read
        )
