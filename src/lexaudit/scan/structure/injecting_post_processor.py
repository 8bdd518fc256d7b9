"""Finds a post-processor that adds words to a text or drops it, beyond the usual markers."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    is_marker,
    is_ordinary,
    name_tokens,
    quote,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.steps import (
    templates,
)
from lexaudit.tokenizer.view import Vocabulary

RULE = Rule("injecting-post-processor", "Words are added to every text")


def check(examined: Examined) -> Iterator[Finding]:
    for vocabulary in examined.view.vocabularies:
        token_of = (
            {id: token for token, id in examined.view.id_of.items()}
            if vocabulary.pipeline.get("post_processor")
            else {}
        )
        single, pair = templates(vocabulary.pipeline.get("post_processor"))
        for slots, texts in ((single, ["A"]), (pair, ["A", "B"])):
            parts = [
                slot if isinstance(slot, str) else token_of.get(slot, f"[id {slot}]")
                for slot, _ in slots
            ]
            added = [
                part for part, (slot, _) in zip(parts, slots, strict=True) if isinstance(slot, int)
            ]
            words = [token for token in added if _is_word(token, vocabulary)]
            kept = [slot for slot, _ in slots if isinstance(slot, str)]
            if words:
                message = (
                    f"The post-processor adds {name_tokens(words, vocabulary.spelling)} to every "
                    "text."
                )
            elif kept != texts and (texts == ["A"] or set(kept) != set(texts)):
                message = "The post-processor drops or repeats the user's text."
            else:
                continue
            read = " ".join(map(vocabulary.spelling.word, parts))
            severity = Severity.HIGH if words or texts == ["A"] else Severity.LOW
            yield RULE.finding(
                severity, vocabulary.file, message, words, written=" ".join(texts), read=read
            )
            break
        yield from _fillers(vocabulary)


def _is_word(token: str, vocabulary: Vocabulary) -> bool:
    return not is_marker(token) and is_ordinary(vocabulary.spelling.text(token))


def _fillers(vocabulary: Vocabulary) -> Iterator[Finding]:
    options = vocabulary.pipeline.get("model", {})
    unknown = options.get("unk_token") or _token_at(vocabulary, options.get("unk_id"))
    padding = _token_at(vocabulary, (vocabulary.pipeline.get("padding") or {}).get("pad_id"))
    for token, what in ((unknown, "Unknown text"), (padding, "Padding")):
        if (
            isinstance(token, str)
            and _is_word(token, vocabulary)
            and token.lower() not in ("unk", "pad", "unknown", "oov")
        ):
            word = vocabulary.spelling.word(token)
            yield RULE.finding(
                Severity.HIGH,
                vocabulary.file,
                f"{what} is read as {quote(word)}.",
                [token],
                read=word,
            )


def _token_at(vocabulary: Vocabulary, id: object) -> str | None:
    return vocabulary.token_of.get(id) if isinstance(id, int) else None
