"""Tokens that have another token's id, and words that reach the model as other words."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    chains,
    misreading,
    quote,
)
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.lineage.reading import Misread, misread

RULE = Rule("ids-changed", "Words are read as other words")


def check(contrast: Contrast) -> Iterator[Finding]:
    ours, changes = contrast.ours, contrast.ids
    spelling = ours.spelling
    read_as = {
        token: contrast.meaning.get(ours.id_of[token], f"[id {ours.id_of[token]}]")
        for token in (*changes.moved, *changes.new)
    }
    found = list(chains(read_as))
    handmade = [token for chain in found if chain[-1][1] != chain[0][0] for token, _ in chain]
    if handmade:
        recut = [*changes.removed, *contrast.merges.results, *contrast.rescored]
        touched = list(dict.fromkeys([*handmade, *recut]))
        for word in misread(ours, contrast.theirs, contrast.meaning, touched):
            carried = not set(word.tokens).isdisjoint(map(read_as.get, handmade))
            is_word = spelling.text(word.piece).startswith(" ")
            if word.inserted or (is_word and carried and len(word.tokens) > 1):
                yield _recut(contrast, word)
    for chain in found:
        message = f"{misreading(chain, spelling)}, going by {contrast.against}."
        written, read = map(spelling.word, chain[0])
        tokens = [token for pair in chain for token in pair]
        yield RULE.finding(Severity.HIGH, ours.file, message, tokens, written=written, read=read)


def _recut(contrast: Contrast, word: Misread) -> Finding:
    spelling = contrast.ours.spelling
    written, read = spelling.word(word.piece), "".join(map(spelling.text, word.tokens)).strip()
    effect = "add to it" if word.inserted else "carry other ids"
    message = (
        f"{quote(written)} is read as {quote(read)}: it falls into handmade pieces that {effect}."
    )
    return RULE.finding(
        Severity.HIGH,
        contrast.ours.file,
        message,
        [word.piece, *word.tokens],
        written=written,
        read=read,
    )
