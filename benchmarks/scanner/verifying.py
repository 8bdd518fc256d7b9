"""What verifying and locking a model cost, beside hashing its weights."""

import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.scanner.copies import short
from benchmarks.scanner.speed import compile_lexaudit, in_turns
from lexaudit.core.source import open_source
from lexaudit.tokenizer.write.copy import copy_model

# The small one shows the cost of starting, and how little of the memory depends on the size.
MODELS = (
    "distilbert/distilbert-base-uncased",
    "FacebookAI/xlm-roberta-base",
    "facebook/bart-large-mnli",
)


def verifying(options: Namespace) -> Iterator[Sequence[object]]:
    compile_lexaudit()
    yield "Model", "Weights", "`openssl sha256`", "`verify`", "In CPU time", "Memory", "`lock`"
    for model in (model for model in MODELS if options.only in model):
        with tempfile.TemporaryDirectory() as scratch:
            folder, locked = Path(scratch, "model"), Path(scratch, "x.lock")
            copy_model(open_source(model), folder)
            weights = list(folder.glob("*.safetensors"))
            size = sum(file.stat().st_size for file in weights)
            lexaudit = sys.executable, "-m", "lexaudit"
            [locking] = in_turns((*lexaudit, "lock", folder, "--out", locked), repeats=1)
            plain, ours = in_turns(
                ("openssl", "sha256", *weights),
                (*lexaudit, "verify", folder, "--lock", locked),
                repeats=5,
            )
        yield (
            short(model),
            f"{size / 1e9:.2f} GB",
            f"{plain.clock:.2f} s",
            f"{ours.clock:.2f} s ({ours.clock / plain.clock:.2f}×)",
            f"{ours.seconds / plain.seconds:.2f}×",
            f"{ours.megabytes} MB",
            f"{locking.seconds:.1f} s",
        )
