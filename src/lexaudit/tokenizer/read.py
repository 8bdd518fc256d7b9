"""Read every tokenizer file of a model into one view. Nothing in the files is run."""

import math
import re
from functools import partial
from hashlib import sha256
from typing import Any

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source
from lexaudit.tokenizer.formats import settings, tekken, text_files, tokenizer_json
from lexaudit.tokenizer.formats.gguf_header import read_header
from lexaudit.tokenizer.formats.gguf_vocabulary import PREFIX, read_gguf_vocabulary
from lexaudit.tokenizer.formats.sentencepiece_model import read_sentencepiece
from lexaudit.tokenizer.formats.strict_json import contested_keys, parse_object
from lexaudit.tokenizer.layout import (
    CONFIG,
    MERGES_OF,
    OLLAMA_FILES,
    PROCESSOR_CONFIGS,
    REDIRECTS,
    SENTENCE_CONFIGS,
    SENTENCEPIECE_START,
    TOKEN_MAP,
    vocabulary_files,
)
from lexaudit.tokenizer.limits import (
    MAX_TOKEN_LENGTH,
    MAX_TOKENS,
    MalformedError,
    blaming,
    read_bytes,
    reading,
)
from lexaudit.tokenizer.model_config import read_model_configs
from lexaudit.tokenizer.view import AddedToken, DuplicateKey, TokenizerView, Vocabulary

_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*{\s*"')
_WORDPIECE_LINE = re.compile(rb"^\[UNK]\r?$", re.MULTILINE)
# The loader has acted on these before it opens special_tokens_map.json.
_READ_EARLY = ("tokenizer_class", "auto_map", "fast_tokenizer_files", "added_tokens_decoder")


class NoTokenizerError(IncompleteError):
    """The model has no file that holds a vocabulary."""


def read_tokenizer(source: Source) -> TokenizerView:
    """A model's tokenizer. Raises IncompleteError with no vocabulary or an unreadable file."""
    reader = _Reader(source)
    reader.read_template_files()
    config, mapped = reader.read_config()
    if "max_len" in config:
        config.setdefault("model_max_length", config["max_len"])
    with reader.blaming("added_tokens.json") as file:
        reader.added += settings.read_added_tokens_json(file, reader.read_json(file))
    files = dict.fromkeys(vocabulary_files(source) + _redirect_targets(source, config))
    vocabularies = [found for file in files if (found := reader.read_vocabulary(file))]
    if isinstance(config.get("vocab"), dict | list):
        with reader.blaming(CONFIG):
            merges = tokenizer_json.read_merges(config["merges"]) if "merges" in config else None
            inline = tokenizer_json.read_bare_vocabulary(
                CONFIG, "inline", config["vocab"], merges, CONFIG
            )
            vocabularies.append(_within_limits(inline))
    if not vocabularies:
        raise NoTokenizerError(
            f"{source.name} holds no vocabulary (tokenizer.json, vocab.txt, vocab.json, or a "
            "SentencePiece, tiktoken, Tekken or GGUF file); name the folder or model that has one."
        )
    model_configs = {file: reader.read_json(file) for file in read_model_configs(source)}
    sentence_config = [file for file in SENTENCE_CONFIGS if file in source.files][:1]
    companions = {
        file: reader.read_json(file)
        for file in ("generation_config.json", *sentence_config, *PROCESSOR_CONFIGS)
        if file in source.files
    }
    for file in (file for file in PROCESSOR_CONFIGS if file in companions):
        with reader.blaming(file):
            reader.templates |= settings.read_templates(file, companions[file].get("chat_template"))
    has_code = any("auto_map" in one for one in (config, *(model_configs | companions).values()))
    has_gguf = any(vocabulary.format == "gguf" for vocabulary in vocabularies)
    return TokenizerView(
        name=source.name,
        vocabularies=tuple(vocabularies),
        config=config,
        mapped=mapped,
        model_configs=model_configs,
        companions=companions,
        added=(*(token for found in vocabularies for token in found.added), *reader.added),
        chat_templates=reader.templates,
        ollama_templates=reader.read_ollama_templates() if has_gguf else {},
        code=reader.digest_code() if has_code else {},
        duplicate_keys=tuple(reader.duplicate_keys),
        files=tuple(sorted(reader.files)),
    )


def _redirect_targets(source: Source, config: dict[str, Any]) -> list[str]:
    values = [config.get(key) for key in REDIRECTS]
    names = [name for value in values for name in (value if isinstance(value, list) else [value])]
    return [name for name in names if name in source.files]


def _within_limits(vocabulary: Vocabulary) -> Vocabulary:
    if not vocabulary.tokens:
        raise MalformedError("its vocabulary is empty")
    if len(vocabulary.tokens) > MAX_TOKENS:
        raise MalformedError(f"it is over the limit of {MAX_TOKENS:,} tokens")
    if max(map(len, vocabulary.tokens)) > MAX_TOKEN_LENGTH:
        raise MalformedError(f"a token is over the limit of {MAX_TOKEN_LENGTH:,} characters")
    if not math.isfinite(sum(vocabulary.scores or ())):
        raise MalformedError("a score is not a number")
    return vocabulary


class _Reader:
    """Gathers what the files of one model say as they are read."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.files: set[str] = set()
        self.added: list[AddedToken] = []
        self.templates: dict[str, str] = {}
        self.duplicate_keys: list[DuplicateKey] = []
        self.blaming = partial(blaming, source)

    def read(self, file: str) -> bytes:
        self.files.add(file)
        return read_bytes(self.source, file)

    def read_json(self, file: str) -> dict[str, Any]:
        if file not in self.source.files:
            return {}
        with self.blaming(file):
            document = parse_object(self.read(file))
            keys = contested_keys(document, skip=("model.vocab", "model.merges", "vocab"))
        self.duplicate_keys += [DuplicateKey(file, key) for key in keys]
        return document

    def read_settings(self, file: str) -> dict[str, Any]:
        document = self.read_json(file)
        with self.blaming(file):
            self.added += settings.read_named_tokens(file, document)
            self.templates |= settings.read_templates(file, document.get("chat_template"))
        return document

    def read_config(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The settings as the loader merges them, and those that only the token map gives."""
        config = self.read_settings(CONFIG)
        before = len(self.added)
        mapped = {
            key: value
            for key, value in self.read_settings(TOKEN_MAP).items()
            if not settings.names_tokens(key, value) and value != config.get(key)
        }
        if "added_tokens_decoder" in config:
            return config, mapped
        # The token map wins, so what it names goes first.
        self.added = self.added[before:] + self.added[:before]
        first = {key: text for key, text in self.templates.items() if key.startswith(TOKEN_MAP)}
        self.templates = first | self.templates
        return config | {key: mapped[key] for key in mapped if key not in _READ_EARLY}, mapped

    def read_template_files(self) -> None:
        for file in self.source.files:
            named = file.startswith("additional_chat_templates/") and file.endswith(".jinja")
            if named or file == "chat_template.jinja":
                key = f"{file}:{file.rpartition('/')[2].removesuffix('.jinja')}" if named else file
                with self.blaming(file):
                    self.templates[key] = self.read(file).decode()
        self.read_settings("chat_template.json")

    def read_ollama_templates(self) -> dict[str, str]:
        texts = {
            file: self.read(file).decode(errors="replace").replace("\r\n", "\n")
            for file in OLLAMA_FILES
            if file in self.source.files
        }
        return {file: text for file, text in texts.items() if "{{" in text or file == "template"}

    def digest_code(self) -> dict[str, str]:
        files = [file for file in self.source.files if file.endswith(".py") and "/" not in file]
        return {file: sha256(self.read(file).replace(b"\r\n", b"\n")).hexdigest() for file in files}

    def read_vocabulary(self, file: str) -> Vocabulary | None:
        with self.blaming(file):
            found = self._read_gguf(file) if self.source.is_gguf(file) else self._read_whole(file)
            return found and _within_limits(found)

    def _read_whole(self, file: str) -> Vocabulary:
        """By its name where a loader goes by that, and otherwise by its content."""
        if file.lower().endswith(".json"):
            return self._read_json_vocabulary(file)
        data = self.read(file)
        if file != "vocab.txt" and _JSON_START.match(data):
            return self._read_json_vocabulary(file)
        if file != "vocab.txt" and text_files.TIKTOKEN_START.match(data):
            return text_files.read_tiktoken(file, data)
        if re.search(r"\.(model|spm)", file) or (
            file != "vocab.txt" and SENTENCEPIECE_START.match(data)
        ):
            return read_sentencepiece(file, data)
        if file.lower().endswith(".txt") or _WORDPIECE_LINE.search(data):
            return text_files.read_vocab_txt(file, data)
        raise MalformedError("it is cut short, or is in no tokenizer format that lexaudit knows")

    def _read_json_vocabulary(self, file: str) -> Vocabulary:
        document = self.read_json(file)
        has_ranks = isinstance(document.get("vocab"), list) and "model" not in document
        if tekken.is_tekken(file) or has_ranks:
            return tekken.read_tekken(file, document)
        if file == "tokenizer.json" or isinstance(document.get("model"), dict):
            return tokenizer_json.read_tokenizer_json(file, document)
        # Here the keys are tokens, and the vocabulary keeps their duplicates itself.
        self.duplicate_keys = [key for key in self.duplicate_keys if key.file != file]
        if MERGES_OF.get(file) not in self.source.files:
            return tokenizer_json.read_bare_vocabulary(file, "vocab.json", document)
        with self.blaming(MERGES_OF[file]) as merges_file:
            merges = text_files.read_merges_txt(self.read(merges_file))
        return tokenizer_json.read_bare_vocabulary(
            file, "vocab.json", document, merges, merges_file
        )

    def _read_gguf(self, file: str) -> Vocabulary | None:
        self.files.add(file)
        with reading(self.source, file) as stream:
            metadata = read_header(stream).metadata
        # A projector or an adapter has no tokenizer.
        if PREFIX + "tokens" not in metadata:
            if metadata.get(PREFIX + "model", "none") not in ("none", "no_vocab"):
                raise MalformedError(f"it lacks {PREFIX}tokens, which its tokenizer needs")
            return None
        named = {
            key.removeprefix("tokenizer.chat_template").lstrip(".") or "default": value
            for key, value in metadata.items()
            if key.startswith("tokenizer.chat_template") and key != "tokenizer.chat_templates"
        }
        self.templates |= settings.read_templates(file, named)
        return read_gguf_vocabulary(file, metadata)
