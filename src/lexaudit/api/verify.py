"""`lexaudit.verify`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lexaudit.api.verb import verb
from lexaudit.core.errors import IncompleteError, MismatchError
from lexaudit.core.options import Option, StrPath
from lexaudit.scan.options import EvidenceOptions
from lexaudit.scan.verification.options import VerifyOptions

if TYPE_CHECKING:
    from lexaudit.scan.verification.record import Verification


@dataclass(frozen=True)
class VerifyCall(VerifyOptions, EvidenceOptions):
    model: Annotated[StrPath, Option("MODEL", "A folder, a GGUF file or a hub id.", argument=True)]
    lock: Annotated[StrPath, Option("FILE", "The lock of the approved model.")]


@verb(VerifyCall)
def verification(call: VerifyCall) -> "Verification":
    """Check that a model is the one that was locked, before it is loaded."""
    from lexaudit.report.store.evidence import evidence_file
    from lexaudit.scan.verification.run import verify_model

    model = os.fspath(call.model)
    write = evidence_file(call.out, "verify", [model])
    return write(verify_model(model, os.fspath(call.lock), call))


@verb(VerifyCall)
def verify(call: VerifyCall) -> Path:
    """Hold a model to its lock, and return the folder (or the GGUF file) to load.

    Raises MismatchError if it differs, and IncompleteError if that could not be told. The error's
    `report` says what was checked.
    """
    result = verification(**vars(call))
    if result.path:
        return result.path
    faults = [one for one in result.checks if one.status in ("failed", "incomplete")]
    message = " ".join(line for one in faults for line in (one.sentence, *one.details))
    error = MismatchError(message) if result.exit_code == 1 else IncompleteError(message)
    error.report = result
    raise error
