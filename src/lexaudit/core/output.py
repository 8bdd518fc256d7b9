"""Writing results without overwriting the user's files or leaving half of one behind."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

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
    stage = nearest / f".{folder.name}.{uuid4().hex[:8]}.partial"
    try:
        stage.mkdir()
        yield stage
        folder.parent.mkdir(parents=True, exist_ok=True)
        if folder.exists():
            folder.rmdir()
        stage.rename(folder)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def write_whole(path: Path, text: str) -> None:
    """Write a file so that a reader sees all of the old one or all of the new one."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_text(text, encoding="utf-8", newline="")
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise IncompleteError(
            f"{path} could not be written ({error.strerror}); fix that and run the command again."
        ) from error


def cache_folder(*parts: str) -> Path:
    """Where lexaudit keeps what it can rebuild: $LEXAUDIT_CACHE, or the user's cache folder."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("LEXAUDIT_CACHE") or user_cache_path("lexaudit")).joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
