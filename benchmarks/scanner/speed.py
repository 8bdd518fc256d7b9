"""CPU time and memory, each in a new process, beside loading the same tokenizer."""

import json
import os
import shutil
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmarks.scanner.copies import copy_of, short
from lexaudit.api.scan import scan

MODELS = ("google-bert/bert-base-uncased", "FacebookAI/roberta-base", "albert/albert-base-v2")
LOAD = "import sys, transformers; transformers.AutoTokenizer.from_pretrained(sys.argv[1])"
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
REPEATS = 2
# A child starts with its parent's peak memory, so a small process stands between the two.
_MEASURE = """
import json, resource, subprocess, sys
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
seconds = used.ru_utime + used.ru_stime
print(json.dumps([seconds, used.ru_maxrss // 1024, done.returncode, done.stdout]))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: int
    exit_code: int
    output: str


def measure(*command: object, **environment: str) -> Run:
    arguments = [sys.executable, "-c", _MEASURE, *map(str, command)]
    return Run(
        *json.loads(subprocess.check_output(arguments, env=os.environ | ONE_THREAD | environment))
    )


def best(*arguments: object) -> Run:
    run = min(measure(sys.executable, *arguments) for _ in range(REPEATS))
    if run.exit_code:
        raise SystemExit(f"{arguments} failed:\n{run.output}")
    return run


def speed(options: Namespace) -> Iterator[Sequence[object]]:
    yield "Model", "AutoTokenizer", "Layers 1 and 2", "All three", "Memory"
    for model in (model for model in MODELS if options.only in model):
        with copy_of(model) as folder:
            load = best("-c", LOAD, folder).seconds
            two = best("-m", "lexaudit", "scan", "--fresh", folder, "--skip", "embeddings")
            three = best("-m", "lexaudit", "scan", "--fresh", folder)
        times = (f"{run.seconds:.1f} s ({run.seconds / load:.2f}×)" for run in (two, three))
        yield short(model), f"{load:.1f} s", *times, f"{three.megabytes} MB"


def scaling(options: Namespace) -> Iterator[Sequence[object]]:
    """XLM-R's tokenizer and table, cut to ever more tokens. Lineage would flag the cut."""
    yield "Tokens", "Layer 1", "µs a token", "Layers 1 and 3", "µs a token"
    with copy_of("FacebookAI/xlm-roberta-base") as folder:
        (folder / "sentencepiece.bpe.model").unlink()
        document = json.loads((folder / "tokenizer.json").read_bytes())
        pieces = document["model"]["vocab"]
        for count in (31_250, 62_500, 125_000, 250_000):
            document["model"]["vocab"] = pieces[:count]
            (folder / "tokenizer.json").write_text(json.dumps(document))
            cells = []
            for skip in (["lineage", "embeddings"], ["lineage"]):
                start = time.process_time()
                scan(folder, skip=skip, fresh=True)
                seconds = time.process_time() - start
                cells += [f"{seconds:.1f} s", round(seconds / count * 1e6)]
            yield f"{count:,}", *cells


def registry(options: Namespace) -> Iterator[Sequence[object]]:
    """Forty folders scanned twice. They are new, so the first scan finds no result kept."""
    yield "Models", "Layers", "First scan", "Second scan", "Ratio"
    with copy_of("google/bert_uncased_L-2_H-128_A-2") as model:
        folders = [shutil.copytree(model, model.with_name(f"model{n}")) for n in range(40)]
        for folder in folders:
            (folder / "README.md").write_text(folder.name)
        for layers, skip in (("All three", []), ("1 and 2", ["--skip", "embeddings"])):
            command = sys.executable, "-m", "lexaudit", "scan", *folders, *skip
            first, second = measure(*command), measure(*command)
            if (first.exit_code, second.exit_code) != (0, 0):
                raise SystemExit(f"The scan failed:\n{first.output}")
            ratio = f"{second.seconds / first.seconds:.1%}"
            yield len(folders), layers, f"{first.seconds:.1f} s", f"{second.seconds:.1f} s", ratio
