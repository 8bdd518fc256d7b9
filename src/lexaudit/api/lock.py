"""`lexaudit.lock`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lexaudit.api.verb import verb
from lexaudit.core.options import Option, Options, StrPath
from lexaudit.scan.options import SCANNED_MODEL

if TYPE_CHECKING:
    from lexaudit.scan.locks.lock import Lock


@dataclass(frozen=True)
class LockCall(Options):
    model: Annotated[StrPath, SCANNED_MODEL]
    out: Annotated[StrPath, Option("FILE", "The lock to write.")]
    tokenizer_only: Annotated[
        bool, Option(None, "Leave out the weights, so that fine-tuned children pass.")
    ] = False
    sign: Annotated[
        StrPath | None, Option("PRIVATE_KEY", "Also write a signature, as FILE.sig.")
    ] = None
    replace: Annotated[bool, Option(None, "Replace a different lock of that name.")] = False


@verb(LockCall)
def lock(call: LockCall) -> "Lock":
    """Record an approved model, for `verify` and `scan`: its tokenizer, settings and weights.

    A lock that already holds the same model is left as it is, so that its `digest` stays.
    """
    from lexaudit.core.source import open_source
    from lexaudit.scan.locks.destination import LockDestination
    from lexaudit.scan.runner.reference import lock_of

    key = None if call.sign is None else Path(call.sign).expanduser()
    destination = LockDestination(Path(call.out).expanduser(), call.replace, key)
    return destination.write(lock_of(open_source(call.model), call.tokenizer_only))
