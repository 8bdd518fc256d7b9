"""Scratch copies of public models that hold the tokenizer and the embedding table alone."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors.numpy import save_file

from lexaudit.core.source import open_source
from lexaudit.tokenizer.embeddings import Table, read_embeddings
from lexaudit.tokenizer.read import read_tokenizer

# Thresholds were set on DistilBERT SST-2, t5-small, pythia-70m and multilingual BERT. None of the
# models below was used for that, and none is a trusted table.
HELD_OUT = (
    "dslim/bert-base-NER",
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/all-MiniLM-L6-v2",
    "FacebookAI/roberta-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "answerdotai/ModernBERT-base",
    "albert/albert-base-v2",
    "google/flan-t5-small",
)


def short(model: str) -> str:
    return model.rpartition("/")[2]


def save_table(folder: Path, table: Table) -> None:
    save_file({"word_embeddings.weight": table}, folder / "model.safetensors")


@contextmanager
def copy_of(model: str, weights: bool = True) -> Iterator[Path]:
    source = open_source(model)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        folder.mkdir()
        for file in read_tokenizer(source).files:
            shutil.copyfile(source.path(file), folder / file)
        if weights:
            save_table(folder, read_embeddings(source))
        yield folder
