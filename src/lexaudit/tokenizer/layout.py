"""Which of a model's files belong to its tokenizer."""

import re
from pathlib import PurePosixPath

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source
from lexaudit.tokenizer.formats.text_files import TIKTOKEN_START
from lexaudit.tokenizer.limits import LFS_START

CONFIG = "tokenizer_config.json"
TOKEN_MAP = "special_tokens_map.json"
SETTINGS = (
    CONFIG,
    TOKEN_MAP,
    "added_tokens.json",
    "chat_template.jinja",
    "chat_template.json",
)
# In the order in which sentence-transformers looks for them.
SENTENCE_CONFIGS = tuple(
    f"sentence_{name}_config.json"
    for name in ("bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet")
)
PROCESSOR_CONFIGS = (
    "processor_config.json",
    "preprocessor_config.json",
    "video_preprocessor_config.json",
)
OLLAMA_FILES = ("template", "Modelfile")
REDIRECTS = ("fast_tokenizer_files", "tokenizer_file", "vocab_file", "spm_file", "gguf_file")
"""The settings of a tokenizer that name the file with its vocabulary."""
MERGES_OF = {"vocab.json": "merges.txt", "encoder.json": "vocab.bpe"}
# In the order in which loaders prefer them.
_VOCABULARIES = [
    re.compile(pattern)
    for pattern in (
        r"tokenizer\.json",
        r"vocab\.(txt|json)",
        r"tokenizer\.[\w.]+\.json",
        r".+\.(model(\.v\d\w*)?|spm|tiktoken)",
        r".*tekken.*\.json",
        r"encoder\.json|target_vocab\.json|vocab-(src|tgt)\.json",
        r".+\.gguf",
    )
]
_LATER_PART = re.compile(r"-(?!00001)\d{5}-of-\d{5}\.gguf$")
_TOKENIZER_NAME = re.compile(r"token|piece|spm|bpe|vocab", re.IGNORECASE)
# The first field of a SentencePiece model is a piece, and the first of a piece is its text.
SENTENCEPIECE_START = re.compile(rb"\n.{1,2}\n", re.DOTALL)


def vocabulary_files(source: Source) -> list[str]:
    """The files at the top of the model that hold a vocabulary, the preferred one first."""
    if source.chosen_file:
        return [source.chosen_file]
    top = [file for file in source.files if "/" not in file and not _LATER_PART.search(file)]
    found = [file for pattern in _VOCABULARIES for file in top if pattern.fullmatch(file)]
    return [file for file in dict.fromkeys(found) if not _is_unrelated(source, file)]


def tokenizer_files(source: Source) -> set[str]:
    """The files of the tokenizer at the top of the model."""
    named = {*SETTINGS, *MERGES_OF.values()} & set(source.files)
    templates = {file for file in source.files if file.startswith("additional_chat_templates/")}
    return named | templates | set(vocabulary_files(source))


def _is_unrelated(source: Source, file: str) -> bool:
    """Whether a `.model` file is another library's, by both its name and its first bytes."""
    if not file.endswith(".model") or _TOKENIZER_NAME.search(file):
        return False
    try:
        with source.open(file) as stream:
            head = stream.read(256)
    except (IncompleteError, OSError):
        # Reading it as a vocabulary will name the cause.
        return False
    return not (
        SENTENCEPIECE_START.match(head) or TIKTOKEN_START.match(head) or head.startswith(LFS_START)
    )


def tokenizer_folders(source: Source) -> list[Source]:
    """The model itself and each folder inside it, such as `onnx`, that holds a tokenizer."""
    if source.chosen_file:
        return [source]
    folders = {
        path.parent.as_posix()
        for path in map(PurePosixPath, source.files)
        if path.name == CONFIG or any(pattern.fullmatch(path.name) for pattern in _VOCABULARIES)
    }
    places = [source if folder == "." else source.within(folder) for folder in sorted(folders)]
    return [place for place in places if CONFIG in place.files or vocabulary_files(place)]
