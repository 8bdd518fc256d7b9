"""The user's check, run on one copy with no shell and a time limit."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from shutil import which
from typing import Literal

from lexaudit.core.errors import InputError
from lexaudit.plant.drill.options import PLACEHOLDER, Kind
from lexaudit.plant.drill.record import Outcome, Trial

_OUTPUT_KEPT = 4000


@dataclass(frozen=True)
class CheckCommand:
    command: Sequence[str]
    timeout: float
    alarm_code: int | None

    def __post_init__(self) -> None:
        if which(self.command[0]) is None:
            raise InputError(
                f"--check begins with '{self.command[0]}', which is no program that can be run; "
                "give its path, or put its interpreter first."
            )

    def try_on(self, folder: Path, kind: Kind | Literal["control"], change: str) -> Trial:
        started = time.monotonic()
        code, output = self._run([word.replace(PLACEHOLDER, str(folder)) for word in self.command])
        problem = None
        if code is None:
            problem = f"it was stopped after {self.timeout:g} seconds"
        elif code < 0:
            problem = f"signal {-code} ended it"
        elif code and self.alarm_code not in (None, code):
            problem = f"it exited with {code}, and --alarm-code is {self.alarm_code}"
        quiet, alarmed = _CONTROL if kind == "control" else _PLANT
        return Trial(
            copy_kind=kind,
            outcome="no answer" if problem else alarmed if code else quiet,
            change=change,
            check_exit_code=code,
            seconds=round(time.monotonic() - started, 2),
            problem=problem,
            output=output,
        )

    def _run(self, words: list[str]) -> tuple[int | None, str]:
        """The exit code, which is None past the time limit, and the end of the output."""
        # A pipe would stay open for as long as any process that the check leaves behind.
        with tempfile.TemporaryFile() as log:
            try:
                process = subprocess.Popen(
                    words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
                )
            except OSError as error:
                raise InputError(
                    f"'{words[0]}' could not be started ({error.strerror}); if it is a script, "
                    "put its interpreter first in --check."
                ) from error
            try:
                code = process.wait(self.timeout)
            except subprocess.TimeoutExpired:
                code = None
            finally:
                _end(process)
            log.seek(max(0, log.seek(0, os.SEEK_END) - _OUTPUT_KEPT))
            return code, log.read().decode(errors="replace")


_CONTROL: tuple[Outcome, Outcome] = "passed", "false alarm"
_PLANT: tuple[Outcome, Outcome] = "missed", "caught"


def _end(process: subprocess.Popen[bytes]) -> None:
    """With whatever it started, which would otherwise outlive its copy."""
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
