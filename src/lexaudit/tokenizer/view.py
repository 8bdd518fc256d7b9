"""One format-neutral view of a tokenizer, which keeps duplicates and each fact's source file."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from lexaudit.tokenizer.spelling import Spelling, guess_spelling

Algorithm = Literal["wordpiece", "bpe", "unigram", "wordlevel"]
Format = Literal[
    "tokenizer.json",
    "vocab.txt",
    "vocab.json",
    "sentencepiece",
    "tiktoken",
    "tekken",
    "gguf",
    "inline",
]
PieceKind = Literal["unknown", "control", "user", "unused", "byte"]


@dataclass(frozen=True)
class AddedToken:
    """A string that is matched in the raw text before the vocabulary is consulted."""

    content: str
    id: int | None
    """None where the file names a token and leaves its id to the loader."""
    special: bool
    file: str
    role: str | None = None
    """The setting that names it, such as `eos_token`."""
    flags: tuple[str, ...] = ()
    """Those of `single_word`, `lstrip`, `rstrip` and `normalized` that are set."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What one file says. `tokens`, `ids` and `scores` run in file order, duplicates included."""

    file: str
    format: Format
    algorithm: Algorithm
    tokens: list[str]
    ids: list[int]
    scores: list[float] | None = None
    merges: list[tuple[str, str]] | None = None
    merges_file: str | None = None
    kinds: dict[int, PieceKind] = field(default_factory=dict)
    """By id, the pieces that SentencePiece or GGUF marks as other than normal."""
    added: tuple[AddedToken, ...] = ()
    pipeline: dict[str, Any] = field(default_factory=dict)
    """The steps round the vocabulary, as tokenizer.json spells them: `normalizer`,
    `pre_tokenizer`, `post_processor`, `decoder`, `truncation`, `padding`, and the options of
    `model`. Other formats fill in what they have."""

    @cached_property
    def id_of(self) -> dict[str, int]:
        """Each string's id. Of duplicates the last wins, as in the loaders."""
        return dict(zip(self.tokens, self.ids, strict=True))

    @cached_property
    def token_of(self) -> dict[int, str]:
        return dict(zip(self.ids, self.tokens, strict=True))

    @cached_property
    def spelling(self) -> Spelling:
        return guess_spelling(self.tokens, self.algorithm, self.pipeline.get("model", {}))


@dataclass(frozen=True)
class DuplicateKey:
    """A key that a JSON object outside the vocabulary gives twice, with different values."""

    file: str
    key: str


@dataclass(frozen=True, eq=False)
class TokenizerView:
    name: str
    vocabularies: tuple[Vocabulary, ...]
    """One for each file that holds a vocabulary, the one that loaders prefer first."""
    files: tuple[str, ...] = ()
    """Every file that was read."""
    config: dict[str, Any] = field(default_factory=dict)
    """tokenizer_config.json, with what the loader lays over it from special_tokens_map.json."""
    mapped: dict[str, Any] = field(default_factory=dict)
    """The settings in special_tokens_map.json that name no token and that the config lacks or
    contradicts. Older loaders obey them even where today's does not."""
    model_configs: dict[str, dict[str, Any]] = field(default_factory=dict)
    """config.json and the files that it sends loaders to. The one that today's takes is first."""
    companions: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By file, the settings for generation, for sentence-transformers and for a processor."""
    added: tuple[AddedToken, ...] = ()
    """Added and special tokens from every file; one token may appear several times."""
    chat_templates: dict[str, str] = field(default_factory=dict)
    """By file, or `file:name` where a file holds several. The one that loaders use is first."""
    ollama_templates: dict[str, str] = field(default_factory=dict)
    """By file, the templates in Go's language that Ollama prefers to a GGUF file's own."""
    code: dict[str, str] = field(default_factory=dict)
    """A digest of each Python file, where the settings ask a loader to run any."""
    duplicate_keys: tuple[DuplicateKey, ...] = ()

    @property
    def main(self) -> Vocabulary:
        return self.vocabularies[0]

    @property
    def model_config_file(self) -> str:
        return next(iter(self.model_configs), "config.json")

    @property
    def model_config(self) -> dict[str, Any]:
        return self.model_configs.get(self.model_config_file, {})

    @cached_property
    def id_of(self) -> dict[str, int]:
        """The main vocabulary with the added tokens that lie beyond it."""
        beyond = {token.content: token.id for token in self.added[::-1] if token.id is not None}
        return beyond | self.main.id_of
