"""The lock file: a model's tokenizers and its other contents, as JSON with an entry a line."""

import json
import re
from typing import Any, Literal

from pydantic import ValidationError

from lexaudit.core.errors import InputError
from lexaudit.core.record import Record
from lexaudit.core.source import Source
from lexaudit.scan.locks.contents import Contents
from lexaudit.scan.locks.snapshot import Snapshot
from lexaudit.scan.reading.garbage_collection import collector_paused
from lexaudit.tokenizer.limits import read_bytes

VERSION = 2
_SIGN = b'"lexaudit-lock"'
_VERSION = re.compile(rb'"schema_version":\s*(\d{1,9})')


class Lock(Record):
    format: Literal["lexaudit-lock"] = "lexaudit-lock"
    schema_version: Literal[1, 2] = 2
    tokenizers: dict[str, Snapshot]
    """By folder inside the model; the top is ""."""
    contents: Contents | None = None
    """None in a lock of the tokenizer only, as every lock of version 1 is."""


def is_lock(source: Source) -> bool:
    if not source.chosen_file:
        return False
    with source.open(source.chosen_file) as stream:
        return _SIGN in stream.read(200)


def refuse_newer(source: Source) -> None:
    """Raise InputError for a lock that only a later lexaudit can read, and so replace."""
    stated = _VERSION.search(read_bytes(source, str(source.chosen_file)))
    if stated and int(stated[1]) > VERSION:
        raise InputError(
            f"{source.name} was written by a newer lexaudit; upgrade to read or replace it."
        )


def read_lock(source: Source) -> Lock:
    refuse_newer(source)
    data = read_bytes(source, str(source.chosen_file)).removeprefix(b"\xef\xbb\xbf")
    try:
        lock = Lock.model_validate_json(data)
    except ValidationError:
        lock = None
    if not (
        lock and lock.tokenizers and all(found.vocabularies for found in lock.tokenizers.values())
    ):
        raise InputError(
            f"The lock {source.name} is damaged; restore it, or run `lexaudit lock` again."
        )
    return lock


@collector_paused()
def render_lock(lock: Lock) -> str:
    return _lines(lock.model_dump(), 0) + "\n"


def _lines(value: Any, depth: int) -> str:
    """A token or a merge a line, so that a change to the lock can be reviewed as a diff."""
    if not value or not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    indent = "\n" + " " * depth
    between = f",{indent} "
    if isinstance(value, dict):
        parts = (
            f"{json.dumps(key, ensure_ascii=False)}: {_lines(item, depth + 1)}"
            for key, item in value.items()
        )
        return f"{{{indent} {between.join(parts)}{indent}}}"
    if set(map(type, value)).isdisjoint((dict, list, tuple)):
        # One call for a whole vocabulary is many times quicker than one a token.
        body = json.dumps(value, ensure_ascii=False, separators=(between, ": "))[1:-1]
    else:
        body = between.join(_lines(item, depth + 1) for item in value)
    return f"[{indent} {body}{indent}]"
