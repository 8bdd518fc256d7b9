"""A lock's signature, made and checked by the OpenSSF's model-signing package with a key pair."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lexaudit.core.errors import InputError, first_line, require_extra
from lexaudit.scan.locks.file import LockFile

_PASSWORD = "LEXAUDIT_KEY_PASSWORD"


def signature_path(lock: Path) -> Path:
    return lock.with_name(lock.name + ".sig")


class Signer:
    def __init__(self, private_key: Path) -> None:
        require_extra("signing", "model_signing")
        from model_signing import signing

        # Its annotation says text, but it hands the password on where only bytes are taken.
        password: Any = os.environ.get(_PASSWORD, "").encode()
        with _loading(private_key, "private", f", and set {_PASSWORD} if it is encrypted"):
            self._config: Any = signing.Config().use_elliptic_key_signer(
                private_key=private_key, password=password or None
            )

    def signature_of(self, lock: LockFile) -> bytes:
        with _private_copy(lock) as path:
            self._config.sign(path, signature_path(path))
            return signature_path(path).read_bytes()


def signature_fault(lock: LockFile, signature: Path, public_key: Path) -> str | None:
    """Why the signature does not show that the key's holder signed this lock. None if it does."""
    require_extra("signing", "model_signing")
    from model_signing import verifying

    with _loading(public_key, "public"):
        config = verifying.Config().use_elliptic_key_verifier(public_key=public_key)
    if not signature.is_file():
        return f"there is no signature {signature} beside it"
    with _private_copy(lock) as path:
        try:
            config.verify(path, signature)
        # The package lets its parsers' and its cryptography's own errors through.
        except Exception as error:
            if "Signature mismatch" in str(error):
                return "it has changed since it was signed"
            return f"{signature} is damaged or was made with another key"
    return None


@contextmanager
def _loading(key: Path, kind: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = (
            error.strerror if isinstance(error, OSError) else first_line(error).partition(".")[0]
        )
        raise InputError(
            f"{key} cannot be used as a {kind} key ({cause}); give a PEM file with an "
            f"elliptic-curve key on P-256, P-384 or P-521{advice}."
        ) from None


@contextmanager
def _private_copy(lock: LockFile) -> Iterator[Path]:
    """The package reads a path, and the lock's own file may have changed since we read it."""
    with TemporaryDirectory() as folder:
        path = Path(folder, Path(lock.name).name)
        path.write_bytes(lock.data)
        yield path
