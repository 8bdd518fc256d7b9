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
    tokenizer_only: Annotated[
        bool, Option(None, "Leave out the weights, so that fine-tuned children pass.")
    ] = False


@verb(LockCall)
def lock(call: LockCall) -> "Lock":
    """Record a trusted model, for `scan --reference`: its tokenizer, settings and weights."""
    from lexaudit.core.output import write_whole
    from lexaudit.core.source import open_source
    from lexaudit.scan.locks.file import Lock, is_lock, refuse_newer, render_lock
    from lexaudit.scan.runner.reference import reference_of

    path = Path(call.out).expanduser()

    def require_replaceable() -> None:
        if path.exists():
            if not (path.is_file() and is_lock(open_source(path))):
                raise InputError(f"{path} exists and is not a lock; choose another name.")
            refuse_newer(open_source(path))

    require_replaceable()
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist; create it first.")
    source = open_source(call.model)
    if is_lock(source):
        raise InputError(f"{source.name} is a lock already; name the model.")
    trusted = reference_of(source, loadable=True)
    contents = None if call.tokenizer_only else trusted.contents
    made = Lock(tokenizers=trusted.snapshots, contents=contents and contents.read_in_full())
    # Reading the weights can take minutes.
    require_replaceable()
    write_whole(path, render_lock(made))
    return made
