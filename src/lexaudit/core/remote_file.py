"""A file on the hub, read in cached pieces so that one tensor does not cost a whole download."""

import io
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from lexaudit.core.errors import IncompleteError
from lexaudit.core.hub import download_failure
from lexaudit.core.output import cache_folder, write_whole

_PIECE = 2**22


class RemoteFile(io.RawIOBase):
    def __init__(self, repo: str, commit: str | None, file: str, whole: Callable[[], Path]) -> None:
        """`whole` downloads the file, for a mirror that does not serve ranges."""
        self._repo, self._commit, self._file, self._whole = repo, commit, file, whole
        self._folder = cache_folder(
            "pieces", sha256(f"{repo}@{commit}/{file}".encode()).hexdigest()
        )
        self._position = 0
        self._held = (-1, b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            raise io.UnsupportedOperation("the size of a remote file is not known")
        self._position = offset + (self._position if whence == io.SEEK_CUR else 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        number, within = divmod(self._position, _PIECE)
        if self._held[0] != number:
            self._held = number, self._piece(number)
        data = memoryview(self._held[1])[within : within + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _piece(self, number: int) -> bytes:
        """One piece, fetched again unless the cached one matches the digest kept beside it."""
        path, digest = self._folder / str(number), self._folder / f"{number}.sha256"
        with suppress(OSError):
            data = path.read_bytes()
            if sha256(data).hexdigest().encode() == digest.read_bytes():
                return data
        data = self._download(number * _PIECE)
        # A cache that cannot be written costs only time.
        with suppress(IncompleteError):
            write_whole(path, data)
            write_whole(digest, sha256(data).hexdigest())
        return data

    def _download(self, start: int) -> bytes:
        from huggingface_hub import constants, get_session, hf_hub_url
        from huggingface_hub.utils import build_hf_headers, hf_raise_for_status

        url = hf_hub_url(self._repo, self._file, revision=self._commit)
        headers = build_hf_headers() | {"Range": f"bytes={start}-{start + _PIECE - 1}"}
        timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
        try:
            with get_session().stream(
                "GET", url, headers=headers, follow_redirects=True, timeout=timeout
            ) as response:
                if response.status_code == 416:
                    return b""
                hf_raise_for_status(response)
                if response.status_code == 206:
                    return bytes(response.read())
        except Exception as error:
            raise download_failure(self._repo, self._file, error) from error
        with self._whole().open("rb") as stream:
            stream.seek(start)
            return stream.read(_PIECE)
