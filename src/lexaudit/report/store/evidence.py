"""The file that `--out` of `scan` or `verify` names."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from lexaudit.core.errors import InputError
from lexaudit.core.options import StrPath
from lexaudit.core.output import write_whole
from lexaudit.core.record import Record

_Report = TypeVar("_Report", bound=Record)


def evidence_file(
    out: StrPath | None, command: str, models: Iterable[str]
) -> Callable[[_Report], _Report]:
    """Refuse an unsuitable file now, and give the function that writes the report to it."""
    if out is None:
        return lambda report: report
    path = Path(out).expanduser()
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(f"{path.parent} is not a folder that can be written to; choose another.")
    if path.exists() and not _is_replaceable(path, command):
        raise InputError(f"{path} exists and is not a report of {command}; choose another file.")
    for model in models:
        if path.resolve().is_relative_to(Path(model).expanduser().resolve()):
            raise InputError(f"{path} would change {model}; choose a file outside the model.")

    def write(report: _Report) -> _Report:
        write_whole(path, report.model_dump_json(indent=2) + "\n")
        return report

    return write


def _is_replaceable(path: Path, command: str) -> bool:
    with suppress(OSError, ValueError, AttributeError):
        if path.is_file():
            return (
                not path.stat().st_size or json.loads(path.read_bytes()).get("command") == command
            )
    return False
