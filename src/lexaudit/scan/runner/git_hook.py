"""The models that a Git commit touches, for the pre-commit hook."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from lexaudit.core.source import Source
from lexaudit.scan.locks.model_files import is_inert
from lexaudit.tokenizer.layout import CONFIG, vocabulary_files
from lexaudit.tokenizer.weights import weight_format


def touched_models(paths: Iterable[str], reference: str | None = None) -> list[str]:
    """The models that hold these files or lose one in the commit. A folder stands for itself.

    pre-commit passes on no deleted file, so Git is asked for those, unless a folder is named.
    """
    given = [Path(path) for path in paths]
    folders = [path for path in given if path.is_dir()]
    files = [path for path in given if path not in folders]
    deleted = [] if folders else _deleted()
    # A new lock bears on models that the commit leaves alone.
    if reference and not folders and Path(reference).resolve() in map(Path.resolve, files):
        files += _git("ls-files")
    emptied = {path.parent for path in deleted if _holds_vocabulary(path.parent, [path.name])}
    verdicts: dict[Path, bool] = {}
    for file in (*files, *deleted):
        if is_inert(file.name):
            continue
        # The outermost folder, since `onnx` or `1_Pooling` is no model by itself.
        for folder in _parents(file):
            if folder not in verdicts:
                verdicts[folder] = _is_model(folder, folder in emptied)
            if verdicts[folder]:
                folders.append(folder)
                break
    return list(dict.fromkeys(map(str, folders)))


def _parents(file: Path) -> list[Path]:
    """The folders above a file, from the repository's root down."""
    if file.is_absolute() and file.is_relative_to(Path.cwd()):
        file = file.relative_to(Path.cwd())
    return [file.parent] if file.is_absolute() else list(file.parents)[::-1]


def _is_model(folder: Path, lost_vocabulary: bool) -> bool:
    names = [path.name for path in folder.glob("*") if not path.is_dir()]
    has_weights = any(map(weight_format, names))
    if lost_vocabulary and (has_weights or "config.json" in names):
        return True
    return (
        bool({CONFIG, "modules.json", "model_index.json"} & set(names))
        or _holds_vocabulary(folder, names)
        or (has_weights and (folder / "tokenizer").is_dir())
    )


def _holds_vocabulary(folder: Path, names: list[str]) -> bool:
    return bool(vocabulary_files(Source(str(folder), folder, tuple(names))))


def _deleted() -> list[Path]:
    # pre-commit sets these for a push, and for `run --from-ref`.
    start, end = (os.environ.get(f"PRE_COMMIT_{name}_REF") for name in ("FROM", "TO"))
    span = f"{start}...{end}" if start and end else "--cached"
    return _git("diff", "--name-only", "--relative", "--no-renames", "--diff-filter=D", span)


def _git(*arguments: str) -> list[Path]:
    """The paths that a Git command lists. None outside a repository."""
    try:
        done = subprocess.run(["git", *arguments, "-z"], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return []
    return [Path(os.fsdecode(name)) for name in done.stdout.split(b"\0") if name]
