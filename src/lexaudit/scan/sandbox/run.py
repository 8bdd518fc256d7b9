"""Run what a model's files define, in a process that can be stopped.

A step may hold a regular expression that never ends, a chat template a loop that fills the memory,
and either may crash its library, so none is ever run in the scanner's own process.
"""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from lexaudit.tokenizer.limits import MalformedError

SECONDS = 5
MEMORY = 2**31
_CHILD = Path(__file__).with_name("child.py")
# macOS does not enforce a process's limit on its own memory, and Windows has no such limits.
_NEEDS_WATCHING = sys.platform != "linux"
_GLANCE_SECONDS = 0.02


def run_sandboxed(function: str, arguments: list[Any], what: str, seconds: int) -> Any:
    """Call `module:function` with JSON values. `what` names the work, as in "its steps"."""
    request = {"function": function, "arguments": arguments, "seconds": seconds, "memory": MEMORY}
    # With files in place of pipes, waiting for the child needs no reading or writing.
    with TemporaryFile() as given, TemporaryFile() as answer:
        given.write(json.dumps(request).encode())
        given.seek(0)
        command = [sys.executable, "-P", str(_CHILD)]
        with subprocess.Popen(
            command, stdin=given, stdout=answer, stderr=subprocess.DEVNULL
        ) as child:
            try:
                code = _wait(child, seconds)
            finally:
                child.kill()
        if code is None or code < 0:
            raise MalformedError(f"{what} ran past the limit of {seconds} seconds or 2 GiB")
        if code:
            raise MalformedError(f"{what} cannot be run")
        answer.seek(0)
        return json.load(answer)


def _wait(child: subprocess.Popen[bytes], seconds: int) -> int | None:
    """The child's exit code, or None once it is past a limit."""
    # A busy machine takes longer by the clock than the CPU time that the child is allowed.
    deadline = time.monotonic() + 12 * seconds
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return child.wait(_GLANCE_SECONDS)
        if _NEEDS_WATCHING and _stopped_for_excess(child.pid, seconds):
            break
    return None


def _stopped_for_excess(pid: int, seconds: int) -> bool:
    import psutil

    with suppress(psutil.NoSuchProcess):
        # On Windows, a virtual environment's python.exe starts the real one.
        first = psutil.Process(pid)
        for process in (first, *first.children()):
            if process.memory_info().rss > MEMORY or sum(process.cpu_times()[:2]) > seconds:
                process.kill()
                return True
    return False


def run_steps(jobs: list[dict[str, Any]], texts: list[Any]) -> list[list[list[str]]]:
    """For each job and text, the pieces that the job's normalizer and pre-tokenizer leave.

    A job with a decoder takes lists of tokens, and gives their text as one piece.
    """
    function = "lexaudit.scan.sandbox.steps:run_jobs"
    return list(run_sandboxed(function, [jobs, texts], "its steps", SECONDS))
