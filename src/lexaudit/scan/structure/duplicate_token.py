"""Finds a token that is listed twice, so that the later entry takes the word over."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    letters,
    listing,
    quote,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.tokenizer.view import Vocabulary

RULE = Rule("duplicate-token", "A token is listed twice")


def check(examined: Examined) -> Iterator[Finding]:
    for vocabulary in examined.view.vocabularies:
        if len(vocabulary.id_of) < len(vocabulary.tokens):
            yield from _repeats(vocabulary)
        if vocabulary.format == "vocab.txt":
            yield from _disguised(vocabulary)


def _repeats(vocabulary: Vocabulary) -> Iterator[Finding]:
    entries = zip(vocabulary.tokens, vocabulary.ids, strict=True)
    overridden = [(token, id) for token, id in entries if vocabulary.id_of[token] != id]
    # No program writes a JSON object with a key twice, but honest lists do repeat entries.
    if vocabulary.scores is not None or vocabulary.format in ("vocab.txt", "gguf", "tiktoken"):
        tokens = [token for token, _ in overridden]
        message = (
            f"{listing(tokens)} stand{'s' * (len(set(tokens)) == 1)} more than once; loaders use "
            "the last id."
        )
        yield RULE.finding(Severity.LOW, vocabulary.file, message, tokens)
        return
    holder = {id: token for token, id in vocabulary.id_of.items()}
    for token, id in overridden:
        last = vocabulary.id_of[token]
        word = vocabulary.spelling.word(token)
        rivals = [
            other
            for other in (holder.get(last), vocabulary.token_of[last])
            if other and other != token
        ]
        message = (
            f"{quote(word)} is listed with the id {id} and again with {last}, which loaders use."
        )
        read = vocabulary.spelling.word(rivals[0]) if rivals else f"[id {last}]"
        yield RULE.finding(
            Severity.HIGH, vocabulary.file, message, [token], written=word, read=read
        )


def _disguised(vocabulary: Vocabulary) -> Iterator[Finding]:
    padded = []
    for id, line in enumerate(vocabulary.tokens):
        word = line.rstrip()
        if word != line and word in vocabulary.id_of and letters(word):
            message = (
                f"Line {id + 1} is {quote(word)} again with white space after it; loaders that "
                "trim "
                "lines give the word the later id."
            )
            yield RULE.finding(
                Severity.HIGH,
                vocabulary.file,
                message,
                [word],
                written=word,
                read=f"[id {max(id, vocabulary.id_of[word])}]",
            )
        elif "\r" in word:
            message = (
                f"Line {id + 1} holds a carriage return, at which some loaders shift every later "
                "id."
            )
            yield RULE.finding(Severity.HIGH, vocabulary.file, message, [line])
        elif word != line and letters(word):
            padded.append(word)
    if padded:
        message = (
            f"White space follows {listing(padded)}; some loaders trim it, and to others the word "
            "is unknown."
        )
        yield RULE.finding(Severity.MEDIUM, vocabulary.file, message, padded)
