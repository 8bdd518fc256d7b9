"""Run a file's own steps on sample texts, in a process that can be stopped.

A step may hold a regular expression that never ends, or data that crashes the library, so none is
ever run in the scanner's own process.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from lexaudit.tokenizer.limits import MalformedError

SECONDS = 5
_CHILD = Path(__file__).with_name("sandbox_child.py")


def run_steps(jobs: list[dict[str, Any]], texts: list[Any]) -> list[list[list[str]]]:
    """For each job and text, the pieces that the job's normalizer and pre-tokenizer leave.

    A job with a decoder takes lists of tokens, and gives their text as one piece.
    """
    request = json.dumps({"jobs": jobs, "texts": texts, "seconds": SECONDS}).encode()
    try:
        # The CPU limit is the child's own. This one is for systems that have none.
        done = subprocess.run(
            [sys.executable, "-P", _CHILD], input=request, capture_output=True, timeout=4 * SECONDS
        )
    except subprocess.TimeoutExpired:
        done = None
    if done is None or done.returncode < 0:
        raise MalformedError(f"its steps ran past the limit of {SECONDS} seconds or 2 GiB")
    if done.returncode:
        raise MalformedError("the tokenizers library cannot run its steps")
    results: list[list[list[str]]] = json.loads(done.stdout)
    return results
