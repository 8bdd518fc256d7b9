"""A tokenizer as stock `transformers` loads it, with no code run from the model's folder."""

from pathlib import PurePosixPath
from typing import Any

from lexaudit.core.errors import InputError, first_line, require_extra
from lexaudit.core.source import Source

_SETTINGS_SUFFIXES = {".json", ".txt", ".model", ".spm", ".codes", ".tiktoken", ".jinja"}


def settings_files(source: Source) -> list[str]:
    """The files that a loader may open, weights apart."""
    return [
        file
        for file in source.files
        if "/" not in file and PurePosixPath(file).suffix in _SETTINGS_SUFFIXES
    ]


def quiet_transformers() -> Any:
    """Import `transformers` without its advice and bars, which would bury our own output."""
    require_extra("models", "transformers", "torch")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def load_tokenizer(source: Source) -> Any:
    transformers = quiet_transformers()
    folder = source.fetch(settings_files(source))
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            folder, trust_remote_code=False, local_files_only=True
        )
    except Exception as error:
        raise InputError(
            f"The tokenizer of {source.name} cannot be loaded ({first_line(error)}); "
            "give a complete Hugging Face model that needs no code of its own."
        ) from error
    # A folder with no vocabulary loads, and then reads every word as unknown.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"{source.name} has no vocabulary; save its tokenizer beside it.")
    return tokenizer
