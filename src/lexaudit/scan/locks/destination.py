"""Writing a lock and its signature, without replacing anything unasked."""

from pathlib import Path

from lexaudit.core.errors import InputError
from lexaudit.core.output import write_whole
from lexaudit.core.source import open_source
from lexaudit.scan.locks.file import LockFile, lock_file
from lexaudit.scan.locks.lock import Lock, read_lock, render_lock
from lexaudit.scan.locks.signature import Signer, signature_path


class LockDestination:
    """Made before the model is read, so that a wrong path or key costs no time."""

    def __init__(self, path: Path, replace: bool, private_key: Path | None) -> None:
        self._path, self._replace = path, replace
        self._existing()
        if not path.parent.is_dir():
            raise InputError(f"The folder {path.parent} does not exist; create it first.")
        self._signer = Signer(private_key) if private_key else None

    def write(self, lock: Lock) -> Lock:
        """The lock that the file now holds."""
        file, existing = LockFile(str(self._path), render_lock(lock).encode()), self._existing()
        if existing and not self._replace:
            file, lock = existing, self._same_lock(existing, lock)
        signature = self._signer.signature_of(file) if self._signer else None
        if file is not existing:
            write_whole(self._path, file.data)
        if signature:
            write_whole(signature_path(self._path), signature)
        return lock.stored_in(file)

    def _existing(self) -> LockFile | None:
        if not self._path.exists():
            return None
        file = lock_file(open_source(self._path)) if self._path.is_file() else None
        if file is None:
            raise InputError(f"{self._path} exists and is not a lock; choose another name.")
        file.refuse_newer()
        return file

    def _same_lock(self, existing: LockFile, lock: Lock) -> Lock:
        held = read_lock(existing)
        if held.holds_the_same(lock):
            # A signature would vouch for the source that the file claims, too.
            if self._signer and (held.source, held.revision) != (lock.source, lock.revision):
                raise InputError(
                    f"{self._path} holds this model, but names another source or revision; name "
                    "the model as it does, or pass --replace."
                )
            return held
        kind = "an older format's" if held.schema_version < lock.schema_version else "a different"
        raise InputError(
            f"{self._path} holds {kind} lock; see what has changed with `lexaudit verify MODEL "
            f"--lock {self._path}`, and pass --replace if that is meant."
        )
