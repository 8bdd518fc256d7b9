"""The SHA-256 of each of a model's files, and one for the whole model."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from hashlib import sha256
from threading import Event

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source
from lexaudit.scan.locks.model_files import model_files
from lexaudit.tokenizer.limits import blaming

# Large, since a thread waits its turn at the interpreter after each block.
_BLOCK = 2**24
_MOST_THREADS = 8


class FileDigests:
    """Digests that threads are working out. Asking for one waits for it."""

    def __init__(self, source: Source, pool: ThreadPoolExecutor, stop: Event) -> None:
        self._source, self._stop = source, stop
        files = model_files(source)
        self._stamps = dict(_stamps(source, files))
        self._pending = {file: pool.submit(self._hash, file) for file in files}

    def by_file(self) -> dict[str, str]:
        """Raises IncompleteError if a file cannot be read."""
        return {file: digest.result() for file, digest in self._pending.items()}

    def of_model(self) -> str:
        """The SHA-256 of what `sha256sum` prints for the files, in the order of their paths."""
        lines = (f"{digest}  {file}\n" for file, digest in sorted(self.by_file().items()))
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

    def _hash(self, file: str) -> str:
        source = self._source
        with blaming(source, file):
            if known := source.digest_on_hub(file):
                return known
            with source.path(file).open("rb", buffering=0) as stream:
                block = memoryview(bytearray(min(_BLOCK, os.fstat(stream.fileno()).st_size + 1)))
                digest = sha256()
                while not self._stop.is_set() and (size := stream.readinto(block)):
                    digest.update(block[:size])
        return digest.hexdigest()


@contextmanager
def hashing(source: Source) -> Iterator[FileDigests]:
    """Hash a model's files in the background, for as long as the block runs."""
    # For a hub model, most of the threads wait on the network.
    threads = _MOST_THREADS if source.repo else min(_MOST_THREADS, os.cpu_count() or 1)
    pool, stop = ThreadPoolExecutor(threads), Event()
    try:
        yield FileDigests(source, pool, stop)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _stamps(source: Source, files: list[str]) -> Iterator[tuple[str, tuple[int, ...]]]:
    for file in files:
        with suppress(OSError):
            status = (source.folder / file).stat()
            yield file, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
