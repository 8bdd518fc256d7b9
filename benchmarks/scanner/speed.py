"""CPU time and memory, each in a new process, beside loading the same tokenizer."""

import compileall
import json
import os
import shutil
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import lexaudit
from benchmarks.scanner.copies import copy_of, short
from lexaudit.api.scan import scan

MODELS = ("google-bert/bert-base-uncased", "FacebookAI/roberta-base", "albert/albert-base-v2")
LOAD = "import sys, transformers; transformers.AutoTokenizer.from_pretrained(sys.argv[1])"
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
# A child starts with its parent's peak memory, so a small process stands between the two.
_MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
clock = time.perf_counter() - start
used = resource.getrusage(resource.RUSAGE_CHILDREN)
seconds = used.ru_utime + used.ru_stime
print(json.dumps([seconds, used.ru_maxrss // 1024, done.returncode, done.stdout, clock]))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: int
    exit_code: int
    output: str
    clock: float


def measure(*command: object, **environment: str) -> Run:
    arguments = [sys.executable, "-c", _MEASURE, *map(str, command)]
    return Run(
        *json.loads(subprocess.check_output(arguments, env=os.environ | ONE_THREAD | environment))
    )


def in_turns(*commands: Sequence[object], repeats: int) -> list[Run]:
    """Each command's best times. Taking turns gives them the same load on the machine."""
    rounds = [[measure(*command) for command in commands] for _ in range(repeats)]
    best = []
    for command, runs in zip(commands, zip(*rounds, strict=True), strict=True):
        if runs[0].exit_code:
            raise SystemExit(f"{command} failed:\n{runs[0].output}")
        best.append(min(runs)._replace(clock=min(run.clock for run in runs)))
    return best


def compile_lexaudit() -> None:
    """As pip does when it installs a package, and has done for the peers."""
    compileall.compile_dir(Path(lexaudit.__file__).parent, quiet=1)


def speed(options: Namespace) -> Iterator[Sequence[object]]:
    compile_lexaudit()
    yield "Model", "AutoTokenizer", "Without embeddings", "Whole scan", "Peak memory"
    for model in (model for model in MODELS if options.only in model):
        with copy_of(model) as folder:
            whole = sys.executable, "-m", "lexaudit", "scan", "--fresh", folder
            load, *ours = in_turns(
                (sys.executable, "-c", LOAD, folder),
                (*whole, "--skip", "embeddings"),
                whole,
                repeats=3,
            )
        times = (f"{run.seconds:.1f} s ({run.seconds / load.seconds:.2f}×)" for run in ours)
        yield short(model), f"{load.seconds:.1f} s", *times, f"{ours[-1].megabytes} MB"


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
