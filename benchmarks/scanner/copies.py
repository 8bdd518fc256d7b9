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

# No threshold was set on these, and none is a trusted table.
HELD_OUT = (
    "dslim/bert-base-NER",
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/all-MiniLM-L6-v2",
    "FacebookAI/roberta-base",
    "answerdotai/ModernBERT-base",
    "openai/whisper-tiny",
    "google/flan-t5-base",
    "google-t5/t5-base",
)
# Thresholds were set on the first four, and tightened to remove false findings on the rest.
TUNING = (
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "google-t5/t5-small",
    "EleutherAI/pythia-70m",
    "google-bert/bert-base-multilingual-cased",
    "albert/albert-base-v2",
    "google/flan-t5-small",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "facebook/bart-large-mnli",
    "FacebookAI/xlm-roberta-base",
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
