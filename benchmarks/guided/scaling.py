"""Time and memory of `lexaudit attack` as the rows grow."""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from benchmarks.common import prepared, print_table
from benchmarks.guided.cases import SST2_MODEL

ASK_ONCE = f"import transformers; transformers.pipeline('text-classification', '{SST2_MODEL}')('a')"


def measure(data: Path, rows: int) -> tuple[float, float]:
    """CPU seconds and peak gigabytes, as Linux reports them."""
    with tempfile.TemporaryDirectory() as folder:
        # The first rows, since --limit would draw others than the benchmark's.
        first = Path(folder, "rows.jsonl")
        with gzip.open(data) as lines:
            first.write_bytes(b"".join(islice(lines, rows)))
        command = [sys.executable, "-m", "lexaudit", "attack", SST2_MODEL, "--data", first]
        command += ["--budget", "10", "--out", Path(folder, "out")]
        status, cost = _cost(command)
        finished = Path(folder, "out", "report.json").exists()
    # Too few rows for a verdict is no failure here.
    if status and not finished:
        sys.exit(f"The attack on {rows} rows failed.")
    return cost


def _cost(command: Sequence[str | Path]) -> tuple[int, tuple[float, float]]:
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    return status, (usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=int, nargs=2, default=(100, 1000), metavar=("FEW", "MANY"))


def run(options: argparse.Namespace) -> None:
    data = prepared(options.data, "data/sst2/test.jsonl.gz")
    # One row measures the start-up, which would otherwise flatter the ratio.
    sizes = (1, *options.rows)
    results = [measure(data, rows) for rows in sizes]
    lines = [
        (f"{rows:,}", f"{cpu:.1f}", f"{memory:.2f} GB")
        for rows, (cpu, memory) in zip(sizes, results, strict=True)
    ]
    print_table([("Rows", "CPU s", "Peak memory"), *lines])
    start, few, many = (cpu for cpu, _ in results)
    growth = f"{(many - start) / (few - start):.1f} times the time"
    status, (alone, _) = _cost([sys.executable, "-c", ASK_ONCE])
    if status:
        sys.exit("The model could not be asked through a pipeline.")
    print(f"\nOne row takes {start / alone:.2f} times the {alone:.1f} s of asking the model once.")
    print(f"{sizes[2] / sizes[1]:g} times the rows take {growth}, start-up left out.")
