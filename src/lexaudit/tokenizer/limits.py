"""Reading untrusted files within stated limits."""

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source

MAX_FILE_BYTES = 128 * 2**20
MAX_NESTING = 64
MAX_TOKENS = 2_000_000
MAX_TOKEN_LENGTH = 4096
MAX_TABLE_VALUES = 2**32

_LFS = b"version https://git-lfs.github.com/spec/"


class MalformedError(ValueError):
    """A file breaks its format or a limit. The message completes "cannot be read: ..."."""


def unreadable(source: Source, file: str, cause: object) -> IncompleteError:
    return IncompleteError(
        f"{file} of {source.name} cannot be read: {cause}; download the model again, or ask its "
        "publisher for a sound copy."
    )


def refuse_lfs_pointer(source: Source, file: str, head: bytes) -> None:
    if head.startswith(_LFS):
        raise IncompleteError(
            f"{file} of {source.name} is a Git LFS pointer, not the file itself; "
            "run `git lfs pull` in that folder."
        )


def read_bytes(source: Source, file: str) -> bytes:
    try:
        path = source.path(file)
        if path.stat().st_size > MAX_FILE_BYTES:
            raise unreadable(source, file, f"it is over the limit of {MAX_FILE_BYTES >> 20} MiB")
        data = path.read_bytes()
    except OSError as error:
        raise unreadable(source, file, error.strerror) from error
    refuse_lfs_pointer(source, file, data)
    return data
