"""How to verify. Importing this is cheap."""

import re
from dataclasses import dataclass
from typing import Annotated

from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, Options, StrPath


def _digest(given: str) -> str:
    digest = given.strip().lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise InputError(
            f"--lock-digest is '{given}'; give the 64 hexadecimal digits that `lock` printed."
        )
    return digest


@dataclass(frozen=True, kw_only=True)
class VerifyOptions(Options):
    lock_digest: Annotated[
        str | None, Option("SHA256", "Fail unless the lock has this digest.", parse=_digest)
    ] = None
    key: Annotated[
        StrPath | None, Option("PUBLIC_KEY", "Fail unless this key's holder signed the lock.")
    ] = None
    tokenizer_only: Annotated[
        bool, Option(None, "Hold only the tokenizer to the lock, and not the weights.")
    ] = False
