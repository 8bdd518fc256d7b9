"""Results of earlier scans, kept under a digest of all that they depend on."""

import json
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

from pydantic import TypeAdapter

from lexaudit.core.errors import IncompleteError
from lexaudit.core.output import cache_folder, write_whole
from lexaudit.scan.runner.one_model import TokenizerScan


class KeptResult:
    """The place of one scan's result in the cache."""

    def __init__(self, *inputs: object) -> None:
        """`inputs` are the models, their digests and the options."""
        self._name = _digest([_software(), repr(inputs)])

    def recall(self) -> list[TokenizerScan] | None:
        with suppress(OSError, ValueError):
            digest, _, text = (_folder() / self._name).read_bytes().decode().partition("\n")
            if digest == _digest([self._name, text]):
                kept = TypeAdapter(list[TokenizerScan]).validate_json(text)
                return [result.noting(reused=True) for result in kept]
        return None

    def keep(self, results: list[TokenizerScan]) -> None:
        if all(result.scanned.complete for result in results):
            with suppress(OSError, IncompleteError):
                text = TypeAdapter(list[TokenizerScan]).dump_json(results).decode()
                write_whole(_folder() / self._name, f"{_digest([self._name, text])}\n{text}")


def _folder() -> Path:
    return cache_folder("results")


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
