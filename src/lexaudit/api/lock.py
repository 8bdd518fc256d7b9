"""`lexaudit.lock`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lexaudit.api.verb import verb
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, Options, StrPath
from lexaudit.scan.options import SCANNED_MODEL

if TYPE_CHECKING:
    from lexaudit.scan.locks.file import Lock


@dataclass(frozen=True)
class LockCall(Options):
    model: Annotated[StrPath, SCANNED_MODEL]
    out: Annotated[StrPath, Option("FILE", "The lock to write. Only a lock is replaced.")]


@verb(LockCall)
def lock(call: LockCall) -> "Lock":
    """Record a trusted tokenizer's meaning, for `scan --reference`."""
    from lexaudit.core.output import write_whole
    from lexaudit.core.source import open_source
    from lexaudit.scan.locks.file import Lock, is_lock, render_lock
    from lexaudit.scan.locks.reference import reference_of

    path = Path(call.out).expanduser()
    if path.exists() and not (path.is_file() and is_lock(open_source(path))):
        raise InputError(f"{path} exists and is not a lock; choose another name.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist; create it first.")
    source = open_source(call.model)
    if is_lock(source):
        raise InputError(f"{source.name} is a lock already; name the model.")
    made = Lock(tokenizers=reference_of(source).snapshots)
    write_whole(path, render_lock(made))
    return made
