"""Time and memory of `lexaudit attack` as the rows grow."""

import argparse
import gzip
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.common import prepared, print_table, python_cost, python_usage
from benchmarks.guided.cases import SST2_MODEL

ASK_ONCE = f"import transformers; transformers.pipeline('text-classification', '{SST2_MODEL}')('a')"


def measure(data: Path, rows: int) -> tuple[float, float]:
    """CPU seconds and peak gigabytes, as Linux reports them."""
    with tempfile.TemporaryDirectory() as folder:
        # The first rows, since --limit would draw others than the benchmark's.
        first = Path(folder, "rows.jsonl")
        with gzip.open(data) as lines:
            first.write_bytes(b"".join(islice(lines, rows)))
        # Too few rows for a verdict is no failure here.
        return python_usage("-m", "lexaudit", "attack", SST2_MODEL, "--data", first, may_exit=[3])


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
    alone = python_cost("-c", ASK_ONCE)
    print(f"\nOne row takes {start / alone:.2f} times the {alone:.1f} s of asking the model once.")
    print(f"{sizes[2] / sizes[1]:g} times the rows take {growth}, start-up left out.")
