"""Finds a vocabulary that was pruned or shifted, and whether its embedding table went along."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    name_tokens,
)
from lexaudit.scan.lineage.contrast import Contrast

RULE = Rule("renumbered", "The vocabulary was pruned or shifted")


def check(contrast: Contrast) -> Iterator[Finding]:
    verdict, ours, original = contrast.renumbering, contrast.ours, contrast.snapshot.main
    if verdict is None:
        return
    lost = [token for token in original.id_of if token not in ours.id_of]
    new = [token for token in ours.id_of if token not in original.id_of]
    parts = (
        [f"{len(contrast.shifted):,} tokens have other ids than in {contrast.against}"]
        if contrast.shifted
        else [f"The vocabulary ends earlier than {contrast.against}"]
    )
    parts += [
        f"it {verb} {name_tokens(tokens, ours.spelling)}"
        for verb, tokens in (("lacks", lost), ("gains", new))
        if tokens
    ]
    message = "; ".join(parts)
    if verdict == "with-embeddings":
        yield RULE.finding(
            Severity.INFO, ours.file, f"{message}. The model's layout accounts for that."
        )
    elif verdict == "unverified":
        yield RULE.finding(
            Severity.LOW,
            ours.file,
            f"{message}. With no weights here, whether they were changed to match is unknown.",
            confidence="low",
        )
    else:
        written = read = None
        for token in contrast.shifted[len(contrast.shifted) // 10 :][:1]:
            written = ours.spelling.word(token)
            read = ours.spelling.word(original.token_of.get(ours.id_of[token], "[no token]"))
        yield RULE.finding(
            Severity.HIGH, ours.file, f"{message}.", [*lost, *new], written=written, read=read
        )
