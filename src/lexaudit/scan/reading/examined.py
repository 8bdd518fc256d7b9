"""The tokenizer under examination."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lexaudit.scan.findings.words import is_marker
from lexaudit.scan.reading.difference import Kinship, kinship
from lexaudit.scan.reading.settings import as_loaded
from lexaudit.scan.reading.steps import Step, flatten
from lexaudit.tokenizer.view import TokenizerView, Vocabulary


@dataclass(frozen=True, eq=False)
class Examined:
    view: TokenizerView
    rows: int | None = None
    """Of the embedding table, from the weights or else from config.json."""
    files: tuple[str, ...] = ()
    """All that lie in its folder, read or not."""

    @cached_property
    def others(self) -> list[tuple[Vocabulary, Kinship]]:
        """The vocabularies beside the main one, and how each stands to it."""
        return [(other, kinship(self.view.main, other)) for other in self.view.vocabularies[1:]]

    @cached_property
    def distinct(self) -> list[Vocabulary]:
        """The main vocabulary and those that are no copy of it. A copy's faults show as a
        disagreement, or else are the main one's too."""
        return [self.view.main, *(other for other, kin in self.others if kin.offset is None)]

    @cached_property
    def token_of(self) -> dict[int, str]:
        """By the id that the model is given, each token, added ones included."""
        beyond = {token.id: token.content for token in self.view.added if token.id is not None}
        return beyond | as_loaded(self.view).token_of

    @property
    def generation_settings(self) -> dict[str, dict[str, Any]]:
        """By file. Older models keep them in config.json, and a GGUF file has its own."""
        own = self.view.companions.get("generation_config.json", {})
        in_gguf = {
            one.file: one.pipeline["model"]
            for one in self.view.vocabularies
            if one.format == "gguf"
        }
        return {"generation_config.json": own} | self.view.model_configs | in_gguf

    @cached_property
    def added(self) -> set[str]:
        return {token.content for token in self.view.added}

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary's whole words, as text."""
        texts = map(self.view.main.spelling.text, self.view.main.tokens)
        return [text[1:] for text in texts if text[:1] == " " and text[1:].isalnum()]

    @cached_property
    def word_list(self) -> str:
        """`words` as one string, to search inside."""
        return " ".join(self.words)

    def is_reserved(self, token: str, vocabulary: Vocabulary) -> bool:
        """Whether the token is there for some other purpose than to spell text."""
        return (
            token in self.added
            or vocabulary.id_of.get(token) in vocabulary.kinds
            or is_marker(token)
        )

    def steps(self, stage: str) -> Iterator[tuple[str, Step]]:
        """Each file's steps of one stage, such as `normalizer`."""
        for vocabulary in self.view.vocabularies:
            for step in flatten(vocabulary.pipeline.get(stage)):
                yield vocabulary.file, step
