"""Reading untrusted files within stated limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from lexaudit.core.errors import IncompleteError, first_line
from lexaudit.core.source import Source

MAX_FILE_BYTES = 128 * 2**20
MAX_NESTING = 64
MAX_TOKENS = 2_000_000
MAX_TOKEN_LENGTH = 4096
MAX_TABLE_VALUES = 2**32

LFS_START = b"version https://git-lfs.github.com/spec/"


class MalformedError(ValueError):
    """A file breaks its format or a limit. The message completes "cannot be read: ..."."""


def unreadable(source: Source, file: str, cause: object) -> IncompleteError:
    return IncompleteError(
        f"{file} of {source.name} cannot be read: {cause}; download the model again, or ask its "
        "publisher for a sound copy."
    )


def refuse_lfs_pointer(source: Source, file: str, head: bytes) -> None:
    if head.startswith(LFS_START):
        raise IncompleteError(
            f"{file} of {source.name} is a Git LFS pointer, not the file itself; "
            "run `git lfs pull` in that folder."
        )


@contextmanager
def blaming(source: Source, file: str) -> Iterator[str]:
    """Turn whatever a reader raises in the block into an error that names the file."""
    try:
        yield file
    except (ValueError, OverflowError, RecursionError, OSError, NotImplementedError) as error:
        raise unreadable(source, file, first_line(error)) from error


@contextmanager
def reading(source: Source, file: str) -> Iterator[IO[bytes]]:
    """A large file as a stream, with any fault in the block blamed on it."""
    with blaming(source, file), source.open(file) as stream:
        refuse_lfs_pointer(source, file, stream.read(64))
        stream.seek(0)
        yield stream


def require_length(stream: IO[bytes], length: int) -> None:
    stream.seek(length - 1)
    if not stream.read(1):
        raise MalformedError("it is cut short")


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
