"""The output folder of `audit` and `attack`: whose it is, and what in it can be resumed."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from lexaudit.api.evaluation_options import NumberedFolder
from lexaudit.attack.profile import PROFILE_FILE, SavedProfile
from lexaudit.core.attack_records import Example
from lexaudit.core.errors import InputError
from lexaudit.core.options import StrPath
from lexaudit.core.output import cache_folder, require_new_folder, write_whole
from lexaudit.core.progress import say
from lexaudit.core.report import Report
from lexaudit.core.run_log import RunLog, append_text
from lexaudit.report.folder import example_line, write_report

_LOG_FILE = "run.jsonl"
_EXAMPLES_FILE = "examples.jsonl"


def refuse_foreign(out: StrPath | None) -> None:
    """The part of the check that needs no model loaded."""
    if out is not None and not isinstance(out, NumberedFolder):
        folder = Path(out).expanduser()
        if not (folder / _LOG_FILE).is_file():
            require_new_folder(folder)


def first_usable(folder: Path, identity: dict[str, Any]) -> Path:
    """`folder`, or else `folder-2` and so on: the first that is free or holds this same run."""
    for number in count(1):
        candidate = folder if number == 1 else folder.with_name(f"{folder.name}-{number}")
        try:
            _check(candidate, identity)
        except InputError:
            if candidate.exists():
                continue
            raise
        break
    return candidate


class RunFolder:
    def __init__(self, folder: Path, identity: dict[str, Any]) -> None:
        self.folder = folder
        self.log = RunLog(folder / _LOG_FILE, identity)
        self._examples_begun = False

    def add_examples(self, examples: Sequence[Example]) -> None:
        """Rows are readable as they finish. A resumed run writes the earlier ones anew."""
        path = self.folder / _EXAMPLES_FILE
        if not self._examples_begun:
            path.unlink(missing_ok=True)
            self._examples_begun = True
        append_text(path, "".join(map(example_line, examples)))

    def finish(self, report: Report, profile: SavedProfile | None) -> None:
        self.log.append("reporting", True)
        if profile:
            write_whole(self.folder / PROFILE_FILE, profile.model_dump_json())
        write_report(report, self.folder)
        self.log.append("finished", True)


@contextmanager
def claim(folder: Path, identity: dict[str, Any], may_replay: bool) -> Iterator[RunFolder]:
    """Hold the folder for one run.

    A finished run is replayed from its log only with `may_replay`, that is when the identity proves
    the model unchanged. Otherwise the same command measures again.
    """
    from filelock import FileLock, Timeout

    name = hashlib.sha256(bytes(folder.resolve())).hexdigest()
    lock = FileLock(cache_folder("locks") / name, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing to {folder}; wait, or change --out.") from None
    try:
        existed = folder.exists()
        run = RunFolder(folder, identity)
        holds_work = _check(folder, identity)
        if not holds_work or (not may_replay and any(run.log.entries("finished"))):
            run.log.clear()
        try:
            yield run
        except KeyboardInterrupt:
            say(f"Stopped. The same command resumes from {folder}.")
            raise
        except InputError:
            # The user must change something, and would then be refused this folder.
            if not holds_work and not (folder / _EXAMPLES_FILE).exists():
                run.log.clear()
                if not existed and folder.exists():
                    folder.rmdir()
            raise
    finally:
        lock.release()


def _check(folder: Path, identity: dict[str, Any]) -> bool:
    """Whether the folder holds work of this same run. Refuses one that holds anything else."""
    refuse_foreign(folder)
    log = RunLog(folder / _LOG_FILE)
    stored = log.stored_identity()
    if stored is None or not (any(log.entries("replies")) or any(log.entries("reporting"))):
        # A run that never got an answer leaves a log and nothing else.
        if folder.exists() and any(path.name != _LOG_FILE for path in folder.iterdir()):
            if stored == identity:
                return True
            require_new_folder(folder)
        return False
    if changed := [key for key in {**identity, **stored} if identity.get(key) != stored.get(key)]:
        raise InputError(
            f"{folder} holds a run with a different {', '.join(changed).replace('_', ' ')}; "
            "choose a new --out folder, or delete that one."
        )
    return True
