"""Record what a tokenizer means, so that later scans can be held to it."""

import os
from pathlib import Path

from lexaudit.core.errors import InputError
from lexaudit.core.output import write_whole
from lexaudit.core.source import open_source
from lexaudit.scan.locks.file import Lock, is_lock, render_lock
from lexaudit.scan.locks.reference import reference_of


def lock(model: str | os.PathLike[str], out: str | os.PathLike[str]) -> Lock:
    """Write the lock to `out`. An earlier lock there is replaced; any other file is not."""
    path = Path(out).expanduser()
    if path.exists() and not (path.is_file() and is_lock(open_source(path))):
        raise InputError(f"{path} exists and is not a lock; choose another name.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist; create it first.")
    source = open_source(model)
    if is_lock(source):
        raise InputError(f"{source.name} is a lock already; name the model.")
    made = Lock(tokenizers=reference_of(source).snapshots)
    write_whole(path, render_lock(made))
    return made
