"""Files and folders are written whole or not at all, whatever happens to the writer."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from lexaudit.core.errors import InputError
from lexaudit.core.output import staged_folder, write_whole
from tests.scan import builders as make

# The verb is stopped at the last moment: with everything written, and nothing yet in place.
STOPPED = """
import os, pathlib, sys, lexaudit
verb, model, out, number = sys.argv[1:]
pathlib.Path.replace = pathlib.Path.rename = lambda *_: os.kill(os.getpid(), int(number))
getattr(lexaudit, verb)(model, out=out)
"""


@pytest.mark.parametrize("verb", ["lock", "repair"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_killed_run_leaves_nothing_partial(cli, tmp_path, verb, number):
    model, out = make.wordpiece(tmp_path / "model", json_file=False), tmp_path / "out"
    command = [sys.executable, "-c", STOPPED, verb, model, out, str(int(number))]
    stopped = subprocess.run(command, capture_output=True)
    assert stopped.returncode in (-number, 128 + number)
    assert not stopped.stderr and not out.exists()
    assert number == signal.SIGKILL or list(tmp_path.iterdir()) == [model]
    assert cli(verb, model, "--out", out).returncode == 0
    assert sorted(tmp_path.iterdir()) == [model, out]


def test_writers_of_one_file_do_not_meet(tmp_path):
    texts = [str(digit) * 200_000 for digit in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda text: write_whole(tmp_path / "x", text), texts * 5))
    assert (tmp_path / "x").read_text() in texts
    assert list(tmp_path.iterdir()) == [tmp_path / "x"]


def test_second_run_to_finish_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="already holds"), staged_folder(tmp_path / "x") as slow:
        (slow / "slow").touch()
        with staged_folder(tmp_path / "x") as quick:
            (quick / "quick").touch()
        assert (slow / "slow").exists()
    assert [path.name for path in sorted(tmp_path.rglob("*"))] == ["x", "quick"]
