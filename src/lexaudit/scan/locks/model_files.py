"""Which of a model's files count: all but those that are known to change no behaviour."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source
from lexaudit.scan.locks.file import holds_only_a_lock
from lexaudit.tokenizer.formats.strict_json import parse
from lexaudit.tokenizer.layout import tokenizer_files, tokenizer_folders
from lexaudit.tokenizer.limits import read_bytes
from lexaudit.tokenizer.weights import weight_format

# Documents, pictures, what training leaves, and our own output. vLLM loads every `.bin` or `.pt`
# file as weights, save the five that are named here.
_INERT = re.compile(
    r"\..*|(LICEN[CS]E|NOTICE|README|COPYING|USE_POLICY)[^.]*(\.txt)?"
    r"|.+\.(md|rst|pdf|html|ipynb|png|jpe?g|gif|svg|webp|mp4|log|sarif|lock|sig)"
    r"|(training_args|optimizer)\.bin|(optimizer|scheduler|scaler)\.pt|rng_state\w*\.pth"
    r"|trainer_state\.json|(all|train|eval|test|predict)_results\.(json|txt)"
    r"|events\.out\.tfevents\.[^/]*(?<!\.bin)(?<!\.pt)|lexaudit-plant\.json",
)
_SETTINGS = re.compile(r".*config.*\.json|modules\.json|model_index\.json|params\.json")
EXPORT_FOLDERS = ("onnx", "openvino", "coreml", "tflite", "original")
_WHOLE_MODEL = re.compile(
    r"(pytorch_model|model|consolidated)([.-][\w.-]+)?\.(bin|safetensors|pth)(\.index.*)?"
    r"|(tf|flax|rust|openvino)_model.*|.+\.(onnx|gguf|tflite)"
)


def is_whole_model(entry: str) -> bool:
    """Whether these weights are one of the forms of the whole model, as against a part such as a
    second head or an adapter."""
    return bool(_WHOLE_MODEL.fullmatch(posixpath.basename(entry)))


def is_at_top_or_exported(file: str) -> bool:
    return "/" not in file or file.partition("/")[0] in EXPORT_FOLDERS


def is_inert(file: str) -> bool:
    return bool(_INERT.fullmatch(posixpath.basename(file)))


def is_settings(file: str) -> bool:
    return bool(_SETTINGS.fullmatch(posixpath.basename(file)))


def model_files(source: Source) -> list[str]:
    """The files that a loader might read. One that the settings name counts, whatever its name."""
    named = set(_named_in_settings(source))
    for path in sorted(named.difference(source.files)):
        is_hidden = "/." in f"/{posixpath.dirname(path)}" and not path.startswith(("/", "../"))
        if is_hidden and os.path.isfile(source.folder / path):
            raise IncompleteError(
                f"The settings of {source.name} name {path}, which lies in a hidden folder and "
                "was not read; move it into a plain subfolder."
            )
    used = {*named, source.chosen_file} | {
        place.prefix.removeprefix(source.prefix) + file
        for place in tokenizer_folders(source)
        for file in tokenizer_files(place)
    }
    return [
        file
        for file in source.files
        if file in used or weight_format(file) or not (is_inert(file) or _is_a_lock(source, file))
    ]


def _is_a_lock(source: Source, file: str) -> bool:
    """Whether this is a lock that is kept inside the model under a name such as `pins.json`."""
    may_be = "lock" in file.lower() or (file.endswith(".json") and (source.folder / file).exists())
    return may_be and not is_settings(file) and holds_only_a_lock(source, file)


def _named_in_settings(source: Source) -> Iterator[str]:
    for file in source.files:
        if is_settings(file) or (weight_format(file) and file.endswith(".json")):
            # A file that cannot be read counts itself, and is reported when it is compared.
            with suppress(IncompleteError, ValueError, RecursionError):
                for text in set(_texts(parse(read_bytes(source, file)))):
                    yield posixpath.normpath(posixpath.join(posixpath.dirname(file), text))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts(member)
