"""What the benchmarks have in common: their prepared files, their arguments and their tables."""

import argparse
import hashlib
import os
import subprocess
import sys
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path

import lexaudit
from lexaudit.core.attack_records import Example
from lexaudit.core.errors import InputError


def prepared(folder: Path, name: str) -> Path:
    """A file or folder that `prepare` writes under --data."""
    if not (folder / name).exists():
        raise InputError(
            f"{folder} has no {name}; run `python -m benchmarks prepare --data {folder}`."
        )
    return folder / name


def text_key(text: str) -> str:
    """What stands for a text in this repository, which holds none of the data sets' own."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@cache
def code_hash(*folders: str) -> str:
    """Of these parts of lexaudit, so that no cached result outlives a change to them."""
    root = Path(lexaudit.__file__).parent
    files = (file for folder in folders for file in sorted((root / folder).rglob("*.*")))
    content = b"".join(file.read_bytes() for file in files if file.suffix != ".pyc")
    return hashlib.sha256(content).hexdigest()[:12]


def was_attacked(row: Example) -> bool:
    """A row that offers no edit counts against a search here, as it does for papers and peers."""
    return row.tried or row.cause == "untried"


def add_parts(parser: argparse.ArgumentParser, parts: Collection[str]) -> None:
    """Let the user name some of these as `options.parts`, which is otherwise all of them."""

    def known(part: str) -> str:
        if part not in parts:
            raise argparse.ArgumentTypeError(f"choose from {', '.join(parts)}")
        return part

    summary = f"any of {', '.join(parts)} (default: all)"
    parser.add_argument(
        "parts", nargs="*", type=known, default=list(parts), metavar="PART", help=summary
    )


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """Print rows as Markdown as they come. The first is the header."""
    for number, row in enumerate(rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
        if number == 0:
            print("|" + " --- |" * len(row))


def python_cost(*arguments: object, may_exit: Collection[int] = ()) -> float:
    """The CPU seconds of a new interpreter."""
    return python_usage(*arguments, may_exit=may_exit)[0]


def python_usage(*arguments: object, may_exit: Collection[int] = ()) -> tuple[float, float]:
    """The same, with its peak gigabytes as Linux reports them."""
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if (code := os.waitstatus_to_exitcode(status)) not in (0, *may_exit):
        raise subprocess.CalledProcessError(code, child.args)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9
