"""Finds added and special tokens that capture a word, as they are matched first."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    is_marker,
    is_ordinary,
    quote,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.tokenizer.view import AddedToken, Vocabulary

RULE = Rule(
    "capturing-token",
    "An added or special token captures ordinary text",
    "Remove the token, or run `lexaudit repair`.",
)


def check(examined: Examined) -> Iterator[Finding]:
    reported = set()
    for token in examined.view.added:
        finding = _claims_id(examined, token) or _captures(examined, token)
        if finding and (token.content, finding.severity) not in reported:
            reported.add((token.content, finding.severity))
            yield finding
    for vocabulary in examined.view.vocabularies:
        yield from _marked_pieces(vocabulary)


def _claims_id(examined: Examined, token: AddedToken) -> Finding | None:
    main = examined.view.main
    holder = main.token_of.get(token.id) if token.id is not None and token.role is None else None
    if holder is None or token.content in (
        holder,
        main.spelling.text(holder),
        main.spelling.text(holder).replace("▁", " "),
    ):
        return None
    # Markers are renamed and renumbered freely, and an unused slot is there to be claimed.
    if is_marker(holder) and (token.content not in main.id_of or is_marker(token.content)):
        return None
    if is_marker(token.content) and main.format == "sentencepiece":
        return None
    word = main.spelling.word(holder)
    message = (
        f"The added token {quote(token.content)} claims the id of {quote(word)}, and some loaders "
        "read it so."
    )
    return RULE.finding(
        Severity.HIGH,
        token.file,
        message,
        [token.content, holder],
        written=token.content,
        read=word,
    )


def _captures(examined: Examined, token: AddedToken) -> Finding | None:
    main = examined.view.main
    text = (
        main.spelling.text(token.content) if token.content in main.id_of else token.content
    ).strip()
    if len(text) < 2 or not is_ordinary(text) or main.algorithm == "wordlevel":
        return None
    if token.special or token.role:
        role = f"the {token.role}" if token.role else "special"
        message = (
            f"{quote(text)} is declared {role}, so it is cut out of other words and dropped from "
            "decoded text."
        )
        # Placeholders such as URL or USER are made special on purpose.
        placeholder = text.isupper() and token.content not in main.id_of
        return RULE.finding(
            Severity.LOW if placeholder else Severity.HIGH,
            token.file,
            message,
            [token.content],
            written=text,
            read=f"[special {text}]",
        )
    spell = main.spelling.token
    if all(
        spell(" " + word) in main.id_of or spell(" " + word.lower()) in main.id_of
        for word in text.split()
    ):
        # A slot renamed in the vocabulary is often listed as an added token too.
        if main.id_of.get(spell(" " + text)) == token.id and (
            "single_word" in token.flags or not _inside_words(examined, text)
        ):
            return None
        message = (
            f"The added token {quote(text)} takes over text that the vocabulary already spells "
            "word for word."
        )
        return RULE.finding(
            Severity.MEDIUM,
            token.file,
            message,
            [token.content],
            written=text,
            read=f"[added token {token.id}]",
            confidence="medium",
        )
    return None


def _inside_words(examined: Examined, text: str) -> bool:
    return examined.word_list.count(text) > 1


def _marked_pieces(vocabulary: Vocabulary) -> Iterator[Finding]:
    trained = (
        [id for id in vocabulary.ids if id not in vocabulary.kinds] if vocabulary.kinds else []
    )
    for id, kind in vocabulary.kinds.items():
        token = vocabulary.token_of[id]
        word = vocabulary.spelling.text(token).strip()
        # A trainer puts the symbols that its user asked for before or after the learned pieces.
        if trained and trained[0] < id < trained[-1] and len(word) > 1 and is_ordinary(word):
            effect = (
                "captures every word that holds it"
                if kind == "user"
                else "is no longer read as text"
            )
            message = f"{quote(word)} is marked as a piece of the kind '{kind}', so it {effect}."
            yield RULE.finding(
                Severity.HIGH,
                vocabulary.file,
                message,
                [token],
                written=word,
                read=f"[{kind} piece]",
            )
