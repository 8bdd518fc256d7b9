"""Time and memory of `lexaudit attack` as the rows grow: `python -m benchmarks.guided.scaling`."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import students
from benchmarks.guided.cases import SST2_MODEL

# One row measures the start-up, which would otherwise flatter the ratio.
ROWS = (1, 100, 1000)


def measure(data: Path, rows: int) -> tuple[float, float]:
    """CPU seconds and peak gigabytes, as Linux reports them."""
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("lexaudit"), "attack", SST2_MODEL]
        command += ["--data", data, "--limit", str(rows), "--budget", "10", "--out", folder]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"The attack on {rows} rows failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-folder", type=Path, default=students.DATA_FOLDER)
    data = parser.parse_args().data_folder / "data/sst2/test.jsonl.gz"
    results = [measure(data, rows) for rows in ROWS]
    print("| Rows | CPU s | Peak memory |\n| --- | --- | --- |")
    for rows, (cpu, memory) in zip(ROWS, results, strict=True):
        print(f"| {rows:,} | {cpu:.0f} | {memory:.2f} GB |")
    start, few, many = (cpu for cpu, _ in results)
    print(f"\nTen times the rows, start-up left out: {(many - start) / (few - start):.1f} times.")


if __name__ == "__main__":
    main()
