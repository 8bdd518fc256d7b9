"""A lock file as bytes, and the few fields that verifying an unchanged model needs.

Importing this is cheap. `lock.py` has the whole record.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.source import Source
from lexaudit.tokenizer.formats.strict_json import parse_object
from lexaudit.tokenizer.limits import read_bytes

VERSION = 3
_BOM = b"\xef\xbb\xbf"
_FORMAT = re.compile(rb'"format"\s*:\s*"lexaudit-lock"')
_Model = TypeVar("_Model", bound=BaseModel)


class _LockPart(BaseModel):
    """Some fields of a JSON object. The others are passed over."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class _Versioned(_LockPart):
    schema_version: int = 0


class LockedFiles(_LockPart):
    weights: dict[str, _LockPart] = {}
    digests: dict[str, str] = {}
    piecewise: dict[str, str] = {}


class LockFields(_LockPart):
    """What a lock says of itself."""

    format: Literal["lexaudit-lock"] = "lexaudit-lock"
    schema_version: Literal[1, 2, 3] = 3
    source: str | None = None
    """The model as it was named to `lock`. None before version 3."""
    revision: str | None = None
    """The commit of a hub model."""
    tokenizer_only: bool | None = None
    """None before version 3."""


class LockSummary(LockFields):
    tokenizers: dict[str, _LockPart]
    contents: LockedFiles | None = None


@dataclass(frozen=True)
class LockFile:
    name: str
    data: bytes
    """As `lock` wrote it: without the byte-order mark or the CRLF that a checkout may add."""

    @cached_property
    def digest(self) -> str:
        return sha256(self.data).hexdigest()

    def parse(self, record: type[_Model]) -> _Model:
        try:
            return record.model_validate_json(self.data)
        except ValidationError:
            self.refuse_newer()
            raise self.damaged() from None

    def refuse_newer(self) -> None:
        """Raise InputError for a lock that only a later lexaudit can read, and so replace."""
        with suppress(ValidationError):
            if _Versioned.model_validate_json(self.data).schema_version > VERSION:
                raise InputError(
                    f"{self.name} was written by a newer lexaudit; upgrade to read or replace it."
                )

    def damaged(self) -> InputError:
        return InputError(
            f"The lock {self.name} is damaged; restore it, or run `lexaudit lock --replace`."
        )


def lock_file(source: Source) -> LockFile | None:
    """The file that the user named, if it is a lock, sound or not."""
    return _read(source, source.chosen_file) if source.chosen_file else None


def holds_only_a_lock(source: Source, file: str) -> bool:
    """Whether the file is a lock with no other key, which a loader could take for a setting."""
    with suppress(IncompleteError, OSError, ValueError):
        if found := _read(source, file):
            return parse_object(found.data).keys() <= LockSummary.model_fields.keys()
    return False


def _read(source: Source, file: str) -> LockFile | None:
    with source.open(file) as stream:
        if not stream.read(4096).removeprefix(_BOM).lstrip().startswith(b"{"):
            return None
    data = read_bytes(source, file)
    if not _FORMAT.search(data):
        return None
    return LockFile(source.name, data.removeprefix(_BOM).replace(b"\r\n", b"\n"))
