"""Finds a token that no text can give, so that its word is cut into other pieces."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    is_marker,
    letters,
    listing,
    name_tokens,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.tokenizer.view import Vocabulary

RULE = Rule("unreachable-token", "A token cannot be reached")
_MOST_BAKED_IN = 100


def check(examined: Examined) -> Iterator[Finding]:
    for vocabulary in examined.distinct:
        if vocabulary.merges is not None:
            yield from _unmerged(examined, vocabulary, vocabulary.merges)
        elif vocabulary.algorithm == "bpe":
            yield from _early(examined, vocabulary)
        elif vocabulary.algorithm != "wordlevel":
            yield from _spaced(examined, vocabulary)


def _unmerged(
    examined: Examined, vocabulary: Vocabulary, merges: list[tuple[str, str]]
) -> Iterator[Finding]:
    options, spelling, id_of = (
        vocabulary.pipeline.get("model", {}),
        vocabulary.spelling,
        vocabulary.id_of,
    )
    # fastBPE and BPE with a continuation prefix spell merges otherwise than their results.
    if options.get("continuing_subword_prefix") or any(
        t.endswith("@@") for t in vocabulary.tokens[:2000]
    ):
        return
    file, made = vocabulary.merges_file or vocabulary.file, set(map("".join, merges))
    if lacking := sorted(made - id_of.keys()):
        message = f"Merges make {name_tokens(lacking, spelling)}, which the vocabulary lacks."
        yield RULE.finding(Severity.MEDIUM, file, message, lacking)
    unmade = [
        token
        for token in id_of
        if token not in made
        and len(token.removesuffix("</w>")) > 1
        and letters(spelling.text(token))
        and not examined.is_reserved(token, vocabulary)
    ]
    if not unmade or options.get("ignore_merges") is True:
        return
    last = max((id_of[token] for token in made if token in id_of), default=0)
    appended = all(id_of[token] > last for token in unmade) and len(unmade) <= _MOST_BAKED_IN
    # GGUF has no field for `ignore_merges`; llama.cpp infers it from the name of the model.
    by_design = vocabulary.format == "gguf" and len(unmade) > _MOST_BAKED_IN
    message = (
        f"No merge makes {name_tokens(unmade, spelling)}, so such text is cut into other pieces."
    )
    yield RULE.finding(
        Severity.LOW if appended or by_design else Severity.MEDIUM, file, message, unmade
    )


def _early(examined: Examined, vocabulary: Vocabulary) -> Iterator[Finding]:
    """The ranked tokens that come too early: before any two that join to make them."""
    id_of = vocabulary.id_of

    def is_joined(token: str, id: int) -> bool:
        for cut in range(len(token) - 1, 0, -1):
            left, right = token[:cut], token[cut:]
            if (cut == 1 or id_of.get(left, id) < id) and (
                len(right) == 1 or id_of.get(right, id) < id
            ):
                return True
        return len(token) < 2

    early = [
        token
        for token, id in id_of.items()
        if not is_joined(token, id)
        and letters(vocabulary.spelling.text(token))
        and not examined.is_reserved(token, vocabulary)
    ]
    if early:
        message = (
            f"No two earlier tokens join to make {name_tokens(early, vocabulary.spelling)}, so "
            "the id is not the trainer's."
        )
        # Only where the rest keep the rule does an exception mean anything.
        rare = len(early) <= min(_MOST_BAKED_IN, sum(not is_marker(t) for t in id_of) / 20)
        severity = Severity.MEDIUM if rare else Severity.LOW
        yield RULE.finding(severity, vocabulary.file, message, early, confidence="medium")


def _spaced(examined: Examined, vocabulary: Vocabulary) -> Iterator[Finding]:
    spaced = [
        t
        for t in vocabulary.id_of
        if " " in t and letters(t) and not examined.is_reserved(t, vocabulary)
    ]
    if spaced:
        message = (
            "Text is cut at spaces before the vocabulary sees it, so nothing gives "
            f"{listing(spaced)}."
        )
        yield RULE.finding(Severity.LOW, vocabulary.file, message, spaced)
