"""What locking a large model costs, beside hashing its weights."""

import shutil
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.scanner.copies import short
from benchmarks.scanner.speed import Run, measure
from lexaudit.core.source import open_source
from lexaudit.tokenizer.write.copy import copy_model

# The small one shows how little of the memory depends on the size.
MODELS = (
    "distilbert/distilbert-base-uncased",
    "FacebookAI/xlm-roberta-base",
    "facebook/bart-large-mnli",
)
REPEATS = 3


def timed(*command: object) -> tuple[Run, float]:
    """The run that took the least CPU time, and the least time by the clock."""
    runs, clocks = [], []
    for _ in range(REPEATS):
        start = time.perf_counter()
        runs.append(measure(*command))
        clocks.append(time.perf_counter() - start)
        if runs[-1].exit_code:
            raise SystemExit(f"{command} failed:\n{runs[-1].output}")
    return min(runs), min(clocks)


def locking(options: Namespace) -> Iterator[Sequence[object]]:
    yield "Model", "Weights", "`sha256sum`", "`lock`", "By the clock", "Memory", "`openssl sha256`"
    for model in (model for model in MODELS if options.only in model):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "model")
            copy_model(open_source(model), folder)
            weights = list(folder.glob("*.safetensors"))
            size = sum(file.stat().st_size for file in weights)
            plain, plain_clock = timed("sha256sum", *weights)
            ours, clock = timed(
                sys.executable, "-m", "lexaudit", "lock", folder, "--out", Path(scratch, "x.lock")
            )
            # Some builds of sha256sum use OpenSSL, and with it the processor's SHA instructions.
            fast = timed("openssl", "sha256", *weights)[0] if shutil.which("openssl") else None
        yield (
            short(model),
            f"{size / 1e9:.2f} GB",
            f"{plain.seconds:.1f} s",
            f"{ours.seconds:.1f} s ({ours.seconds / plain.seconds:.2f}×)",
            f"{clock / plain_clock:.2f}×",
            f"{ours.megabytes} MB",
            f"{fast.seconds:.1f} s" if fast else "not installed",
        )
