"""A tokenizer as stock `transformers` loads it, with no code run from the model's folder."""

from pathlib import PurePosixPath
from typing import Any

from lexaudit.core.errors import InputError, first_line, require_extra
from lexaudit.core.source import Source
from lexaudit.tokenizer.formats.strict_json import parse_object
from lexaudit.tokenizer.layout import CONFIG
from lexaudit.tokenizer.limits import MalformedError, read_bytes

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
    _refuse_outside_files(source)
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


def _refuse_outside_files(source: Source) -> None:
    """Refuse a `fast_tokenizer_files` that would make the loader open a path outside the model."""
    try:
        config = parse_object(read_bytes(source, CONFIG)) if CONFIG in source.files else {}
    except MalformedError as error:
        raise InputError(
            f"{CONFIG} of {source.name} cannot be read: {error}; download the model again."
        ) from None
    named = config.get("fast_tokenizer_files") or []
    if not isinstance(named, list) or any(file not in settings_files(source) for file in named):
        raise InputError(
            f"fast_tokenizer_files of {source.name} names a file that is not in the model's "
            "folder, which lexaudit does not follow; remove that setting."
        )
