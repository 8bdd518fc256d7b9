"""What a tokenizer means, apart from how its files are written.

A reference, a lock file and a family's fingerprint are all this record.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

from pydantic import JsonValue, model_validator

from lexaudit.core.record import Record
from lexaudit.scan.findings.words import is_marker
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.settings import labels_of, settings_of, stated_settings
from lexaudit.scan.reading.steps import flatten
from lexaudit.tokenizer.layout import CONFIG
from lexaudit.tokenizer.view import AddedToken, Algorithm, Format, TokenizerView, Vocabulary

STAGES = ("normalizer", "pre_tokenizer", "post_processor", "decoder")


class StoredVocabulary(Record):
    file: str
    format: Format
    algorithm: Algorithm
    tokens: list[str]
    ids: list[int] | None = None
    """Left out where each token's id is its position."""
    scores: list[float] | None = None
    merges: list[tuple[str, str]] | None = None

    @model_validator(mode="after")
    def _columns_match(self) -> Self:
        columns = [column for column in (self.ids, self.scores) if column is not None]
        if not self.tokens or any(len(column) != len(self.tokens) for column in columns):
            raise ValueError("its tokens, ids and scores differ in number")
        return self

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Self:
        order = sorted(range(len(vocabulary.ids)), key=vocabulary.ids.__getitem__)
        ids = [vocabulary.ids[at] for at in order]
        return cls(
            file=vocabulary.file,
            format=vocabulary.format,
            algorithm=vocabulary.algorithm,
            tokens=[vocabulary.tokens[at] for at in order],
            ids=None if ids == list(range(len(ids))) else ids,
            scores=vocabulary.scores,
            merges=vocabulary.merges,
        )

    @cached_property
    def vocabulary(self) -> Vocabulary:
        ids = self.ids or list(range(len(self.tokens)))
        return Vocabulary(
            self.file, self.format, self.algorithm, self.tokens, ids, self.scores, self.merges
        )


class StoredToken(Record):
    id: int | None
    special: bool
    flags: tuple[str, ...] | None
    """None where no file states them."""
    loaded_flags: tuple[str, ...] | None = None
    """The same as transformers has them, which prefers the config's to tokenizer.json's."""


class Snapshot(Record):
    vocabularies: list[StoredVocabulary]
    """The main one, then any that is no copy of it."""
    added: dict[str, StoredToken] = {}
    roles: dict[str, str] = {}
    steps: dict[str, JsonValue] | None = None
    """tokenizer.json's, less any character map, which `settings` holds as a digest."""
    settings: dict[str, JsonValue] = {}
    stated: dict[str, dict[str, JsonValue]] = {}
    """By file or format, the settings as written. Empty in a lock of version 1."""
    chat_templates: dict[str, str] = {}
    other_templates: dict[str, str] | None = None
    """By file, those that only some loaders use. None in a lock before version 3."""
    labels: dict[str, str] = {}
    code: dict[str, str] = {}
    """A digest of each Python file."""
    rows: int | None = None
    approved_findings: list[str] = []
    """The ids of the findings that the locked tokenizer had, of the rules that `verify` runs."""

    @property
    def main(self) -> Vocabulary:
        return self.vocabularies[0].vocabulary

    @cached_property
    def token_of(self) -> dict[int, str]:
        beyond = {token.id: text for text, token in self.added.items() if token.id is not None}
        return beyond | self.main.token_of


def snapshot_of(examined: Examined) -> Snapshot:
    view = examined.view
    return Snapshot(
        vocabularies=[StoredVocabulary.of(vocabulary) for vocabulary in examined.distinct],
        added=added_of(view),
        roles=roles_of(view),
        steps=steps_of(view),
        settings=settings_of(view),
        stated=stated_settings(view),
        chat_templates=templates_of(view),
        other_templates=other_templates_of(view),
        labels=labels_of(view),
        code=view.code,
        rows=examined.rows,
    )


def added_of(view: TokenizerView) -> dict[str, StoredToken]:
    special = {token.content for token in view.added if token.special}
    flags = _flags(view.main.added if view.main.format == "tokenizer.json" else ())
    loaded = flags | _flags(t for t in view.added if t.file == CONFIG and t.id is not None)
    return {
        token.content: StoredToken(
            id=view.id_of.get(token.content),
            special=token.content in special,
            flags=flags.get(token.content),
            loaded_flags=loaded.get(token.content),
        )
        for token in view.added
    }


def _flags(tokens: Iterable[AddedToken]) -> dict[str, tuple[str, ...]]:
    return {
        token.content: tuple(
            flag for flag in token.flags if flag != "normalized" or not is_marker(token.content)
        )
        for token in tokens
    }


def roles_of(view: TokenizerView) -> dict[str, str]:
    return {token.role: token.content for token in view.added[::-1] if token.role}


def templates_of(view: TokenizerView) -> dict[str, str]:
    """By name, the templates that loaders use."""
    return {
        file.partition(":")[2] or "default": text.replace("\r\n", "\n")
        for file, text in reversed(view.chat_templates.items())
    }


def other_templates_of(view: TokenizerView) -> dict[str, str]:
    """By file, the templates that differ from those in `templates_of`."""
    usual = templates_of(view)
    texts = {file: text.replace("\r\n", "\n") for file, text in view.chat_templates.items()}
    return view.ollama_templates | {
        file: text
        for file, text in texts.items()
        if text.removesuffix("\n") != usual[file.partition(":")[2] or "default"].removesuffix("\n")
    }


def steps_of(view: TokenizerView) -> dict[str, Any] | None:
    """The steps that tokenizer.json states, or None where they are the class's own."""
    if view.main.format != "tokenizer.json":
        return None
    steps = {stage: view.main.pipeline[stage] for stage in STAGES}
    kept = [step for step in flatten(steps["normalizer"]) if "precompiled_charsmap" not in step]
    return steps | {"normalizer": {"type": "Sequence", "normalizers": kept} if kept else None}
