"""The append-only log from which an interrupted run resumes."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.output import write_whole

RUN_LOG_VERSION = 3


class RunLog:
    """A run's JSON lines: a header that identifies it, then entries. With no path, it is empty."""

    def __init__(self, path: Path | None = None, identity: dict[str, Any] | None = None) -> None:
        self._path = path
        self._header = {"schema_version": RUN_LOG_VERSION, "identity": identity}
        self._started = False

    def stored_identity(self) -> dict[str, Any] | None:
        header = next(self._lines(), None)
        if header is None:
            return None
        if header.get("schema_version") not in (1, 2, RUN_LOG_VERSION) or "identity" not in header:
            raise InputError(
                f"{self._path} is not a run log that this version of lexaudit knows; "
                "upgrade lexaudit or choose another --out folder."
            )
        return dict(header["identity"])

    def entries(self, kind: str) -> Iterator[Any]:
        return (entry[kind] for entry in self._lines() if kind in entry)

    def append(self, kind: str, value: Any) -> None:
        if self._path is None:
            return
        if not self._started:
            self._start(self._path)
        append_text(self._path, json.dumps({kind: value}) + "\n")

    def restart(self) -> None:
        """Forget all entries, but keep the header that says whose folder this is."""
        if self._path:
            write_whole(self._path, json.dumps(self._header) + "\n")

    def clear(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)

    def _start(self, path: Path) -> None:
        self._started = True
        whole = 0
        if path.exists():
            with path.open("rb+") as file:
                whole = sum(len(line) for line in file if line.endswith(b"\n"))
                file.truncate(whole)
        if not whole:
            append_text(path, json.dumps(self._header) + "\n")

    def _lines(self) -> Iterator[dict[str, Any]]:
        if self._path is None or not self._path.is_file():
            return
        with self._path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if not line.endswith(b"\n"):
                    return  # cut off by a kill or a full disk
                try:
                    yield dict(json.loads(line))
                except (ValueError, TypeError):
                    raise InputError(
                        f"Line {number} of {self._path} is not a run log entry; "
                        "choose another --out folder."
                    ) from None


def append_text(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8", newline="") as file:
            file.write(text)
    except OSError as error:
        raise IncompleteError(
            f"{path} could not be written ({error.strerror}); "
            "fix that and run the same command to resume."
        ) from error
