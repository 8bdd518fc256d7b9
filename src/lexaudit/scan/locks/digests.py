"""The SHA-256 of each of a model's files, and one for the whole model.

One core has to work out a file's SHA-256. So a lock also holds a *piecewise* digest of each large
file, which many cores can share: the SHA-256 of the digests of its pieces. Where that matches, the
file's own SHA-256 is the lock's.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from hashlib import sha256
from threading import Event
from typing import NamedTuple

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source
from lexaudit.scan.locks.file import LockedFiles
from lexaudit.scan.locks.model_files import model_files
from lexaudit.tokenizer.limits import blaming

_PIECE = 2**26
"""Part of the lock's format."""
_BLOCK = 2**20
_MOST_THREADS = 8


class FileDigests:
    """Digests that threads are working out. Asking for one waits for it."""

    def __init__(
        self, source: Source, pool: ThreadPoolExecutor, stop: Event, locked: LockedFiles | None
    ) -> None:
        self._source, self._pool, self._stop = source, pool, stop
        self._locked, self._files = locked or LockedFiles(), model_files(source)
        self._stamps = dict(_stamps(source, self._files))
        self._pieces = self._start_pieces(self._locked.piecewise)
        self._whole = self._start_whole(set(self._files) - self._pieces.keys())

    @cached_property
    def by_file(self) -> dict[str, str]:
        """Raises IncompleteError if a file cannot be read."""
        known = {
            file: self._locked.digests[file]
            for file, pieces in self._pieces.items()
            if _joined(pieces) == self._locked.piecewise[file] and file in self._locked.digests
        }
        pending = self._whole | self._start_whole(self._pieces.keys() - known.keys())
        return {file: known.get(file) or pending[file].result() for file in self._files}

    def piecewise(self) -> dict[str, str]:
        """Of each file that has more than one piece."""
        # A hub model's files may have been fetched since hashing began.
        self._stamps = dict(_stamps(self._source, self._files)) | self._stamps
        return {file: _joined(pieces) for file, pieces in self._start_pieces(self._files).items()}

    def of_model(self) -> str:
        """The SHA-256 of what `sha256sum` prints for the files, in the order of their paths."""
        lines = (f"{digest}  {file}\n" for file, digest in sorted(self.by_file.items()))
        return sha256(os.fsencode("".join(lines))).hexdigest()

    def require_unchanged(self) -> None:
        """Raise IncompleteError if a file was written to since hashing began."""
        now = dict(_stamps(self._source, list(self._stamps)))
        for file, stamp in self._stamps.items():
            if now.get(file) != stamp:
                raise IncompleteError(
                    f"{file} of {self._source.name} changed while it was being checked; run the "
                    "command again once nothing writes to the model."
                )

    def _start_whole(self, files: Iterable[str]) -> dict[str, Future[str]]:
        return {file: self._pool.submit(self._hash, file) for file in sorted(files)}

    def _start_pieces(self, files: Iterable[str]) -> dict[str, list[Future[str]]]:
        sizes = {file: self._stamps[file].size for file in files if file in self._stamps}
        return {
            file: [self._pool.submit(self._hash, file, at, _PIECE) for at in range(0, size, _PIECE)]
            for file, size in sizes.items()
            if size > _PIECE
        }

    def _hash(self, file: str, start: int = 0, left: int = sys.maxsize) -> str:
        source, digest, block = self._source, sha256(), memoryview(bytearray(_BLOCK))
        with blaming(source, file):
            if known := source.digest_on_hub(file):
                return known
            with source.path(file).open("rb", buffering=0) as stream:
                stream.seek(start)
                while not self._stop.is_set() and (size := stream.readinto(block[:left])):
                    digest.update(block[:size])
                    left -= size
        return digest.hexdigest()


def _joined(pieces: list[Future[str]]) -> str:
    return sha256("".join(piece.result() for piece in pieces).encode()).hexdigest()


@contextmanager
def hashing(source: Source, locked: LockedFiles | None = None) -> Iterator[FileDigests]:
    """Hash a model's files in the background, for as long as the block runs."""
    # For a hub model, most of the threads wait on the network.
    threads = _MOST_THREADS if source.repo else min(_MOST_THREADS, os.cpu_count() or 1)
    pool, stop = ThreadPoolExecutor(threads), Event()
    try:
        yield FileDigests(source, pool, stop, locked)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


class _Stamp(NamedTuple):
    size: int
    inode: int
    times: tuple[int, int]


def _stamps(source: Source, files: list[str]) -> Iterator[tuple[str, _Stamp]]:
    for file in files:
        with suppress(OSError):
            status = (source.folder / file).stat()
            yield (
                file,
                _Stamp(status.st_size, status.st_ino, (status.st_mtime_ns, status.st_ctime_ns)),
            )
