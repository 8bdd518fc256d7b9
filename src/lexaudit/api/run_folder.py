"""The output folder of `audit` and `attack`: whose it is, and what in it can be resumed."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from lexaudit.api.evaluation_options import NumberedFolder
from lexaudit.attack.profile.words import PROFILE_FILE, SavedProfile
from lexaudit.core.attack_records import Example
from lexaudit.core.errors import InputError, LexauditError
from lexaudit.core.marks import Marks
from lexaudit.core.options import StrPath
from lexaudit.core.output import require_new_folder, write_whole
from lexaudit.core.progress import say
from lexaudit.core.report import Report
from lexaudit.core.run_log import RunLog, append_text
from lexaudit.report.store.edited import CHECKSUMS_FILE, keep_if_edited, replace_report
from lexaudit.report.store.folder import EXAMPLES_FILE, REPORT_FILES, example_line, read_marks

_LOG_FILE, _LOCK_FILE, _EARLIER = "run.jsonl", ".lexaudit-lock", "earlier"
_SCAN_ALONE = "scan alone"
_REPORT_AND_CHECKSUMS = (CHECKSUMS_FILE, *REPORT_FILES)


class RunFolder(ExitStack):
    """The output folder, held from a command's first step. With no `out`, nothing is written.

    A report that is already there waits in `earlier/` until the new one is whole, so that a run
    that dies leaves no verdict that could be taken for its own.
    """

    def __init__(self, out: StrPath | None) -> None:
        super().__init__()
        self._numbered = isinstance(out, NumberedFolder)
        self._folder = None if out is None else Path(out).expanduser()
        self.log = RunLog()
        self._begun = self._examples_begun = self._holds_work = self._set_aside = False

    def __enter__(self) -> Self:
        if self._folder and not self._numbered:
            self._hold(self._folder)
            self._set_aside = _move_report(self._folder, self._folder / _EARLIER)
        return self

    def begin(self, identity: dict[str, Any], may_replay: bool) -> None:
        """Start or resume the run that `identity` describes.

        A finished run is replayed from its log only with `may_replay`, that is when the identity
        proves the model unchanged. Otherwise the same command measures again.
        """
        if self._folder is None:
            return
        if self._numbered:
            self._folder = self._first_usable(self._folder, identity)
            _move_report(self._folder, self._folder / _EARLIER)
        try:
            self._holds_work = _check(self._folder, identity)
        except InputError:
            if self._set_aside:
                _move_report(self._folder / _EARLIER, self._folder)
            raise
        self.log = RunLog(self._folder / _LOG_FILE, identity)
        if not self._holds_work or (not may_replay and any(self.log.entries("finished"))):
            self.log.restart()
        self._begun = True
        self.push(self._on_error)

    def add_examples(self, examples: Sequence[Example]) -> None:
        """Rows are readable as they finish. A resumed run writes the earlier ones anew."""
        if self._folder:
            path = self._folder / EXAMPLES_FILE
            if not self._examples_begun:
                path.unlink(missing_ok=True)
                self._examples_begun = True
            append_text(path, "".join(map(example_line, examples)))

    def marks(self) -> Marks:
        """Those of an earlier review of this folder."""
        return read_marks(self._folder) if self._folder else Marks()

    def finish(self, report: Report, profile: SavedProfile | None = None) -> Report:
        if self._folder:
            self.log.append("reporting", True)
            if profile:
                write_whole(self._folder / PROFILE_FILE, profile.model_dump_json())
            replace_report(report, self._folder)
            self.log.append("finished", True)
            _clear_earlier(self._folder / _EARLIER)
            say(f"The full report is in {self._folder / 'report.html'}")
        return report

    def keep_scan(self, report: Report, resumable: bool) -> None:
        """Write the scan of an audit whose attack stopped, unless that would displace results."""
        if self._folder is None or self._holds_work or self._examples_begun:
            return
        with suppress(LexauditError):
            if not self._begun:
                if self._numbered:
                    self._folder = self._first_usable(self._folder, {})
                _check(self._folder, {})
                self.log = RunLog(self._folder / _LOG_FILE, {})
            if not (self._begun and resumable):
                self.log.restart()
            self.log.append(_SCAN_ALONE, True)
            replace_report(report, self._folder)
            self._holds_work = True
            say(f"The scan's report is in {self._folder / 'report.html'}")

    def _hold(self, folder: Path) -> None:
        if not any((folder / name).is_file() for name in (_LOG_FILE, _LOCK_FILE)):
            require_new_folder(folder)
        if not folder.exists():
            self.callback(_remove_if_empty, folder)
        self.enter_context(locked(folder))

    def _first_usable(self, folder: Path, identity: dict[str, Any]) -> Path:
        """`folder`, or else `folder-2` and so on: the first that is free or holds this same run."""
        for number in count(1):
            candidate = folder if number == 1 else folder.with_name(f"{folder.name}-{number}")
            try:
                self._hold(candidate)
                _check(candidate, identity)
                break
            except InputError:
                self.close()
                if not candidate.exists():
                    raise
        return candidate

    def _on_error(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            say(f"Stopped. The same command resumes from {self._folder}.")
        elif isinstance(error, InputError) and not (self._holds_work or self._examples_begun):
            # The user must change something, and would then be refused this folder.
            self.log.clear()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The lock lies in the folder, so that it holds against other users and machines too."""
    lock = FileLock(folder / _LOCK_FILE, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing to {folder}; wait, or change --out.") from None
    try:
        yield
    finally:
        # Removed while it is held, so that no other run locks a file that is about to go.
        with suppress(OSError):
            (folder / _LOCK_FILE).unlink()
        lock.release()


def _clear_earlier(earlier: Path) -> None:
    """Delete the report that a new one replaces, or keep it if someone has written in it."""
    keep_if_edited(earlier, earlier.parent)
    for name in _REPORT_AND_CHECKSUMS:
        (earlier / name).unlink(missing_ok=True)
    _remove_if_empty(earlier)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _move_report(origin: Path, destination: Path) -> bool:
    """Whether there was one. The rows of an unfinished run are none."""
    present = [name for name in reversed(_REPORT_AND_CHECKSUMS) if (origin / name).is_file()]
    if present in ([], [EXAMPLES_FILE]):
        return False
    if destination == origin / _EARLIER:
        _clear_earlier(destination)
    destination.mkdir(exist_ok=True)
    for name in present:
        (origin / name).replace(destination / name)
    _remove_if_empty(origin)
    return True


def _check(folder: Path, identity: dict[str, Any]) -> bool:
    """Whether the folder holds work of this same run. Refuses one that holds anything else."""
    log = RunLog(folder / _LOG_FILE)
    stored = log.stored_identity()
    others = {path.name for path in folder.iterdir()} - {_LOG_FILE, _LOCK_FILE}
    # A run that never got an answer leaves a log, and at most the report of its scan.
    if (not others or any(log.entries(_SCAN_ALONE))) and not any(log.entries("replies")):
        return False
    if stored is None:
        raise InputError(f"{folder} already holds something else; choose a new or empty folder.")
    if changed := [key for key in {**identity, **stored} if identity.get(key) != stored.get(key)]:
        # Another version has other settings too, which would only hide the cause.
        changed = changed[:1] if changed[0] == "lexaudit_version" else changed
        raise InputError(
            f"{folder} holds a run with a different {', '.join(changed).replace('_', ' ')}; "
            "choose a new --out folder, or delete that one."
        )
    return True
