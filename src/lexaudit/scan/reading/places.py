"""The tokenizers that a model holds, and the models that the hub cache holds."""

import posixpath
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source, gguf_parts, open_source
from lexaudit.scan.reading.examined import Examined
from lexaudit.tokenizer.embeddings import find_embeddings
from lexaudit.tokenizer.layout import OLLAMA_FILES, tokenizer_folders, vocabulary_files
from lexaudit.tokenizer.read import read_tokenizer
from lexaudit.tokenizer.weights import weight_format


def places_of(source: Source) -> dict[str, Source]:
    """By path inside the model: each folder with a tokenizer, and each GGUF file among several."""
    places = {}
    for place in tokenizer_folders(source) or [source]:
        files = vocabulary_files(place)
        if len(files) < 2 or not all(file.endswith(".gguf") for file in files):
            places[place.prefix.rstrip("/")] = place
            continue
        for file in files:
            parts = gguf_parts(file, place.files) + tuple(
                f for f in OLLAMA_FILES if f in place.files
            )
            name = f"{place.name.rstrip('/')}/{file}"
            places[place.prefix + file] = replace(place, name=name, files=parts, chosen_file=file)
    return places


def is_model(source: Source) -> bool:
    """Whether the user named a whole model, as against one file of its tokenizer."""
    return not source.chosen_file or source.is_gguf(source.chosen_file)


def weight_homes(model: Source, place: Source) -> list[Source]:
    """The folders whose weights a tokenizer feeds: its own, or else those with no tokenizer."""
    folders = dict.fromkeys(posixpath.dirname(file) for file in model.files if weight_format(file))
    if place.chosen_file or place.prefix.rstrip("/") in folders:
        return [place]
    homes = [model.within(folder) if folder else model for folder in folders]
    # Among several tokenizers, only its place tells whose a folder is.
    start = place.prefix if len(tokenizer_folders(model)) > 1 else ""
    return [
        home for home in homes if home.prefix.startswith(start) and not vocabulary_files(home)
    ] or [place]


def read_subject(source: Source, weights: bool = True) -> Examined:
    """A tokenizer with its number of rows: from config.json, or with `weights` from those."""
    view = read_tokenizer(source)
    rows = view.model_config.get("vocab_size")
    # Weights that cannot be read are layer 3's to report.
    with suppress(IncompleteError):
        for tensor in find_embeddings(source)[:1] if weights else ():
            rows = tensor.rows
    return Examined(view, rows if type(rows) is int else None, source.files)


def cached_models() -> list[str]:
    """The folder of each snapshot in the local hub cache that holds a vocabulary."""
    from huggingface_hub.constants import HF_HUB_CACHE

    snapshots = sorted(Path(HF_HUB_CACHE).glob("models--*/snapshots/*/"))
    return [
        str(snapshot)
        for snapshot in snapshots
        if any(map(vocabulary_files, tokenizer_folders(open_source(snapshot))))
    ]
