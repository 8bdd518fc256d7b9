"""Finds files that disagree, and so give different ids under different loaders."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    chains,
    is_marker,
    misreading,
    name_tokens,
    quote,
)
from lexaudit.scan.reading.difference import Kinship, id_changes, merge_changes, rescored
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.settings import character_map, lowercases
from lexaudit.tokenizer.layout import CONFIG
from lexaudit.tokenizer.view import AddedToken, Vocabulary

RULE = Rule("files-disagree", "Files of one tokenizer disagree")
_OTHER_LANGUAGE = ("target_vocab.json", "vocab-src.json", "vocab-tgt.json")


def check(examined: Examined) -> Iterator[Finding]:
    main = examined.view.main
    for other, kin in examined.others:
        if kin.offset is None:
            yield from _unrelated(main, other, kin)
        else:
            yield from _ids(examined, other, kin.offset)
            yield from _cutting(main, other)
    yield from _named_tokens(examined)
    yield from _settings(examined)


def _unrelated(main: Vocabulary, other: Vocabulary, kin: Kinship) -> Iterator[Finding]:
    # In Marian and its like, SentencePiece cuts the text and vocab.json gives the ids.
    two_jobs = {main.format, other.format} == {"vocab.json", "sentencepiece"}
    if two_jobs or other.file in _OTHER_LANGUAGE:
        return
    message = (
        f"{other.file} and {main.file} share {kin.shared:.0%} of their tokens but disagree on most "
        "ids, so the result depends on the loader."
    )
    # Some models ship one SentencePiece file for each language or purpose.
    apart = main.format == other.format == "sentencepiece" and kin.shared < 0.9
    yield RULE.finding(Severity.LOW if apart else Severity.HIGH, other.file, message)


def _ids(examined: Examined, other: Vocabulary, offset: int) -> Iterator[Finding]:
    main, spelling = examined.view.main, examined.view.main.spelling
    theirs = {token: id + offset for token, id in other.id_of.items()} if offset else other.id_of
    changes = id_changes(main.id_of, theirs)
    renumbers_markers = offset != 0 or "sentencepiece" in (main.format, other.format)
    moved = [token for token in changes.moved if not (renumbers_markers and is_marker(token))]
    read_as = {
        t: other.token_of.get(main.id_of[t] - offset, f"[id {main.id_of[t]}]") for t in moved
    }
    for chain in chains(read_as):
        message = (
            f"{main.file} and {other.file} disagree: from one to the other, "
            f"{misreading(chain, spelling)}."
        )
        written, read = map(spelling.word, chain[0])
        tokens = [token for pair in chain for token in pair]
        yield RULE.finding(Severity.HIGH, main.file, message, tokens, written=written, read=read)
    for has, lacks, tokens in ((main, other, changes.new), (other, main, changes.removed)):
        # Loaders trim the lines of vocab.txt, so a blank token may be spelt two ways.
        tokens = [
            t for t in tokens if t.removeprefix("##").strip() and not examined.is_reserved(t, has)
        ]
        if tokens:
            message = f"{has.file} has {name_tokens(tokens, spelling)}, which {lacks.file} lacks."
            yield RULE.finding(Severity.HIGH, has.file, message, tokens)


def _cutting(main: Vocabulary, other: Vocabulary) -> Iterator[Finding]:
    for what, file, tokens in (
        (
            "merges",
            other.merges_file or other.file,
            merge_changes(main.merges, other.merges).results,
        ),
        ("scores", other.file, rescored(main, other, 1e-3)),
    ):
        if tokens:
            message = (
                f"{file} and {main.file} disagree on the {what} of "
                f"{name_tokens(tokens, main.spelling)}."
            )
            yield RULE.finding(Severity.HIGH, file, message, tokens)
    maps = {character_map(main), character_map(other)}
    if len(maps) == 2 and None not in maps:
        message = f"{other.file} and {main.file} hold different character maps."
        yield RULE.finding(Severity.MEDIUM, other.file, message)


def _named_tokens(examined: Examined) -> Iterator[Finding]:
    roles: dict[str, AddedToken] = {}
    ids: dict[str, AddedToken] = {}
    for token in examined.view.added:
        first = roles.setdefault(token.role, token) if token.role else token
        if first.content != token.content:
            message = (
                f"{token.role} is {quote(first.content)} in {first.file} but "
                f"{quote(token.content)} in {token.file}."
            )
            # Fine-tuning scripts set these, and often update one file only.
            casual = token.role in ("pad_token", "unk_token") or token.file.endswith(".gguf")
            severity = Severity.LOW if casual else Severity.MEDIUM
            yield RULE.finding(severity, token.file, message, [first.content, token.content])
        if token.id is None or token.content in examined.view.main.id_of:
            continue
        if (first := ids.setdefault(token.content, token)).id != token.id:
            message = (
                f"{quote(token.content)} has the id {first.id} in {first.file} but {token.id} in "
                f"{token.file}."
            )
            yield RULE.finding(Severity.HIGH, token.file, message, [token.content])


def _settings(examined: Examined) -> Iterator[Finding]:
    view = examined.view
    stated, built_in = view.config.get("do_lower_case"), lowercases(view.main)
    if view.main.algorithm == "wordpiece" and {str(stated), str(built_in)} == {"True", "False"}:
        message = (
            f"do_lower_case is {str(stated).lower()} in {CONFIG}, and the opposite in "
            f"{view.main.file}."
        )
        yield RULE.finding(Severity.MEDIUM, CONFIG, message)
    default = {
        file: text.replace("\r\n", "\n").strip()
        for file, text in view.chat_templates.items()
        if ":" not in file
    }
    if len(set(default.values())) > 1:
        message = f"{' and '.join(default)} hold different chat templates; loaders use the first."
        yield RULE.finding(Severity.MEDIUM, next(iter(default)), message)
