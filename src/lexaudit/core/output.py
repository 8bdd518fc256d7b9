"""Writing results without overwriting the user's files or leaving half of one behind."""

import glob
import os
import shutil
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4
from zlib import crc32

from lexaudit.core.errors import IncompleteError, InputError


def require_new_folder(folder: Path) -> None:
    """Refuse, before any work is done, a folder that is in use or cannot be made."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} already holds something else; choose a new or empty folder.")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{folder} cannot be created inside {nearest}; choose another folder.")


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """Give a scratch folder that becomes `folder` only if the block ends without an error."""
    require_new_folder(folder)
    folder = folder.resolve()
    nearest = next(parent for parent in folder.parents if parent.exists())
    with _scratch(nearest, folder.name) as stage:
        stage.mkdir()
        yield stage
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                folder.rmdir()
            stage.rename(folder)
        except OSError as error:
            # Another run may have finished first.
            require_new_folder(folder)
            raise _unwritten(folder, error) from error


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file so that a reader sees all of the old one or all of the new one."""
    try:
        with _scratch(path.parent, path.name) as partial:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
            partial.replace(path)
    except OSError as error:
        raise _unwritten(path, error) from error


def _unwritten(path: Path, error: OSError) -> IncompleteError:
    return IncompleteError(
        f"{path} could not be written ({error.strerror}); fix that and run the command again."
    )


@contextmanager
def _scratch(parent: Path, name: str) -> Iterator[Path]:
    """A hidden path of this process's own, removed however the block ends.

    Only SIGKILL leaves it behind, and the next run that writes `name` then removes it.
    """
    start = f".{name}.{crc32(socket.gethostname().encode()):08x}-"
    for left in parent.glob(f"{glob.escape(start)}*.partial"):
        if _has_ended(left.name.removeprefix(start).partition("-")[0]):
            _remove(left)
    path = parent / f"{start}{os.getpid()}-{uuid4().hex[:8]}.partial"
    with _unwinding_when_terminated():
        try:
            yield path
        finally:
            _remove(path)


def _has_ended(process: str) -> bool:
    # On Windows there is no signal that only asks.
    if os.name != "posix" or not process.isdecimal():
        return False
    try:
        os.kill(int(process), 0)
    except (OSError, OverflowError) as error:
        return isinstance(error, ProcessLookupError)
    return False


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """Turn SIGTERM into an exit that runs `finally` blocks, unless the program handles it."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def cache_folder(*parts: str) -> Path:
    """Where lexaudit keeps what it can rebuild: $LEXAUDIT_CACHE, or the user's cache folder."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("LEXAUDIT_CACHE") or user_cache_path("lexaudit")).joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
