"""A lock: a model's tokenizers and its other contents, as JSON with an entry a line."""

import json
from typing import Any, Self

from pydantic import PrivateAttr

from lexaudit.core.checks import Result
from lexaudit.scan.locks.contents import Contents
from lexaudit.scan.locks.file import LockFields, LockFile
from lexaudit.scan.locks.snapshot import Snapshot
from lexaudit.scan.reading.garbage_collection import collector_paused


class Lock(LockFields, Result):
    tokenizers: dict[str, Snapshot]
    """By folder inside the model; the top is "". Empty for an adapter, which has none."""
    contents: Contents | None = None
    """None in a lock of the tokenizer only, as every lock of version 1 is."""

    _digest: str = PrivateAttr("")

    @property
    def digest(self) -> str:
        """The SHA-256 of the lock's file, which `verify` can be told to insist on."""
        return self._digest

    def stored_in(self, file: LockFile) -> Self:
        self._digest = file.digest
        return self

    def holds_the_same(self, other: "Lock") -> bool:
        """Whether the two differ in nothing but where the model was found."""
        ours, theirs = (
            json.dumps(one.model_dump(exclude={"source", "revision"}), sort_keys=True)
            for one in (self, other)
        )
        return ours == theirs


@collector_paused()
def read_lock(file: LockFile) -> Lock:
    lock = file.parse(Lock)
    is_emptied = lock.contents is None and (lock.tokenizer_only is False or not lock.tokenizers)
    if is_emptied or not all(found.vocabularies for found in lock.tokenizers.values()):
        raise file.damaged()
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
