"""Results of earlier scans, kept under a digest of all that they depend on."""

import json
import os
import sys
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path

from pydantic import TypeAdapter

from lexaudit.core.errors import IncompleteError
from lexaudit.core.output import cache_folder, write_whole
from lexaudit.core.source import Source
from lexaudit.scan.runner.one_model import TokenizerScan

_REMEMBERED_BYTES = 2**20
"""From this size, a file's digest is itself kept, under the file's stamp."""
_LARGE_BYTES, _MOST_HASHED_BYTES = 2**27, 2**31
"""Of a model too big to hash in the time of a scan, the large files are told by their stamps."""
_SETTLING_SECONDS = 2

Contents = dict[str, str]
"""By path, what tells each file that is on this machine from any other."""


class KeptResults:
    def __init__(self, reference: Source | None, skip: Collection[str]) -> None:
        self._reference, self._skip = reference, sorted(set(skip))
        self._trusted = self._reference_contents()

    def recall_or_scan(
        self, source: Source, scan: Callable[[], list[TokenizerScan]]
    ) -> list[TokenizerScan]:
        before = _contents(source)
        with suppress(OSError, ValueError):
            kept = _read(self._path(source, before, self._reference_contents()))
            return [
                TokenizerScan(result.scanned.model_copy(update={"reused": True}), result.findings)
                for result in TypeAdapter(list[TokenizerScan]).validate_json(kept)
            ]
        results = scan()
        # A scan may fetch files from the hub, but none may have changed under it.
        after, trusted = _contents(source), self._reference_contents()
        unchanged = before.items() <= after.items() and self._trusted.items() <= trusted.items()
        if unchanged and all(result.scanned.complete for result in results):
            with suppress(OSError, IncompleteError):
                text = TypeAdapter(list[TokenizerScan]).dump_json(results).decode()
                _write(self._path(source, after, trusted), text)
        return results

    def _reference_contents(self) -> Contents:
        return _contents(self._reference) if self._reference else {}

    def _path(self, source: Source, contents: Contents, trusted: Contents) -> Path:
        named = repr((source, self._reference))
        return _folder() / _digest([_software(), self._skip, named, contents, trusted])


def _folder() -> Path:
    return cache_folder("results")


def _contents(source: Source) -> Contents:
    contents, found = {}, {}
    for file in source.files:
        try:
            if not source.repo or os.path.lexists(source.folder / file):
                path = source.path(file)
                found[file] = path, path.stat()
        except (IncompleteError, OSError) as error:
            contents[file] = str(error)
    too_big = sum(status.st_size for _, status in found.values()) > _MOST_HASHED_BYTES
    for file, (path, status) in found.items():
        if too_big and status.st_size > _LARGE_BYTES:
            # With no stamp to go by, the file is like no other.
            contents[file] = _stamp(status) or os.urandom(16).hex()
            continue
        try:
            contents[file] = _hash(path, status)
        except OSError as error:
            contents[file] = str(error)
    return contents


def _stamp(status: os.stat_result) -> str | None:
    """What changes with every write: unlike the time of modification, no program can set ctime.

    None where that does not hold: on Windows, and within a tick of the file system's clock.
    """
    if os.name != "posix" or time.time() - status.st_ctime < _SETTLING_SECONDS:
        return None
    times = status.st_mtime_ns, status.st_ctime_ns
    return _digest([status.st_dev, status.st_ino, status.st_size, times])


def _hash(path: Path, status: os.stat_result) -> str:
    stamp = _stamp(status) if status.st_size >= _REMEMBERED_BYTES else None
    if stamp:
        with suppress(OSError, ValueError):
            return _read(_folder() / stamp)
    with path.open("rb") as stream:
        digest = file_digest(stream, "sha256").hexdigest()
    if stamp:
        with suppress(OSError, IncompleteError):
            _write(_folder() / stamp, digest)
    return digest


@cache
def _software() -> str:
    """lexaudit's own files, edited or not, and the version of Python and of each package."""
    package = Path(__file__).parents[2]
    own = {
        path.relative_to(package).as_posix(): sha256(path.read_bytes()).hexdigest()
        for path in sorted(package.rglob("*.*"))
        if path.is_file() and path.suffix != ".pyc"
    }
    installed = {found.name for folder in sys.path for found in Path(folder).glob("*-info")}
    return _digest([own, sys.version, sorted(installed)])


def _digest(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()


def _write(path: Path, text: str) -> None:
    write_whole(path, f"{_digest([path.name, text])}\n{text}")


def _read(path: Path) -> str:
    """Raises ValueError for a damaged entry."""
    digest, _, text = path.read_bytes().decode().partition("\n")
    if digest != _digest([path.name, text]):
        raise ValueError(path)
    return text
