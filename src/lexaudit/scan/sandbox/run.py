"""Run what a model's files define, in a process that can be stopped.

A step may hold a regular expression that never ends, a chat template a loop that fills the memory,
and either may crash its library, so none is ever run in the scanner's own process.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from lexaudit.tokenizer.limits import MalformedError

SECONDS = 5
_CHILD = Path(__file__).with_name("child.py")


def run_sandboxed(function: str, arguments: list[Any], what: str, seconds: int) -> Any:
    """Call `module:function` with JSON values. `what` names the work, as in "its steps"."""
    request = json.dumps({"function": function, "arguments": arguments, "seconds": seconds})
    try:
        # The CPU limit is the child's own. This one is for systems that have none.
        done = subprocess.run(
            [sys.executable, "-P", _CHILD],
            input=request.encode(),
            capture_output=True,
            timeout=12 * seconds,
        )
    except subprocess.TimeoutExpired:
        done = None
    if done is None or done.returncode < 0:
        raise MalformedError(f"{what} ran past the limit of {seconds} seconds or 2 GiB")
    if done.returncode:
        raise MalformedError(f"{what} cannot be run")
    return json.loads(done.stdout)


def run_steps(jobs: list[dict[str, Any]], texts: list[Any]) -> list[list[list[str]]]:
    """For each job and text, the pieces that the job's normalizer and pre-tokenizer leave.

    A job with a decoder takes lists of tokens, and gives their text as one piece.
    """
    function = "lexaudit.scan.sandbox.steps:run_jobs"
    return list(run_sandboxed(function, [jobs, texts], "its steps", SECONDS))
