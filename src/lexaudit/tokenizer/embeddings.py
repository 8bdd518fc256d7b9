"""A model's input embeddings, read without PyTorch and without touching its other weights."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from lexaudit.core.errors import IncompleteError, first_line
from lexaudit.core.source import Source
from lexaudit.tokenizer.formats.strict_json import parse_object
from lexaudit.tokenizer.limits import MalformedError, read_bytes, refuse_lfs_pointer, unreadable
from lexaudit.tokenizer.tensors import (
    StoredTensor,
    embedding_names,
    find_in_gguf,
    find_in_safetensors,
    require_length,
)

Table = NDArray[np.float32]

_BLOCK_BYTES = 2**24
_INDEX = "model.safetensors.index.json"
_PICKLED = re.compile(r"pytorch_model[^/]*\.bin")
_OTHER_WEIGHTS = re.compile(
    r"[^/]+\.(h5|msgpack|onnx|ot|pth?|tflite)|model\.bin|openvino_model\.bin"
)


class NoEmbeddingsError(IncompleteError):
    """The model has no weights, or none that embed tokens."""


def read_embeddings(source: Source) -> Table:
    """The input embedding table as float32, one row for each id."""
    tensors = find_embeddings(source)
    return read_rows(source, tensors[0]) if tensors else read_pickled(source)[1]


def find_embeddings(source: Source) -> list[StoredTensor]:
    """Every stored copy of the table in safetensors or GGUF, the one that loaders use first."""
    top = [file for file in source.files if "/" not in file]
    safetensors = [file for file in top if file.endswith(".safetensors")]
    if _INDEX in top:
        with _blaming(source, _INDEX):
            shards = parse_object(read_bytes(source, _INDEX)).get("weight_map")
            if not isinstance(shards, dict):
                raise MalformedError("it has no `weight_map`")
        needed = [str(shards[name]) for name in embedding_names(shards)]
        listed = set(map(str, shards.values()))
        safetensors = [
            *dict.fromkeys(needed),
            *(file for file in safetensors if file not in listed),
        ]
    found = []
    for file in sorted(
        safetensors, key=lambda file: (file != "model.safetensors", not file.startswith("model-"))
    ):
        with _blaming(source, file):
            found += find_in_safetensors(source, file)
    for file in top:
        if file.endswith(".gguf"):
            with _blaming(source, file):
                found += find_in_gguf(source, file)
    return found


def read_rows(source: Source, tensor: StoredTensor, ids: NDArray[np.intp] | None = None) -> Table:
    """Some rows, or all. Memory follows the rows asked for, not the size of the table."""
    step = max(1, _BLOCK_BYTES // tensor.row_bytes)
    size = tensor.rows * tensor.row_bytes
    with _blaming(source, tensor.file), source.open(tensor.file) as stream:
        require_length(stream, tensor.offset + size)
        ids = np.arange(tensor.rows) if ids is None else ids
        table = np.empty((len(ids), tensor.width), np.float32)
        for block in np.unique(ids // step):
            first = int(block) * step
            stream.seek(tensor.offset + first * tensor.row_bytes)
            data = stream.read(min(step, tensor.rows - first) * tensor.row_bytes)
            raw = np.frombuffer(data, np.uint8).reshape(-1, tensor.row_bytes)
            wanted = np.flatnonzero(ids // step == block)
            with np.errstate(all="ignore"):
                table[wanted] = tensor.decode(raw[ids[wanted] - first])
    return table


def read_pickled(source: Source) -> tuple[str, Table]:
    """The file and table of a model that has only PyTorch's own format, which needs PyTorch."""
    pickled = [file for file in source.files if _PICKLED.fullmatch(file)]
    others = [file for file in source.files if _OTHER_WEIGHTS.fullmatch(file)]
    if pickled and find_spec("torch"):
        return _load_weights_only(source, pickled)
    if any(file.endswith(".safetensors") and "/" not in file for file in source.files):
        raise NoEmbeddingsError(f"The weights of {source.name} hold no table of token embeddings.")
    if pickled or others:
        raise IncompleteError(
            f"The embeddings in {(pickled + others)[0]} of {source.name} cannot be read: convert "
            "the weights to safetensors" + (", or install PyTorch." if pickled else ".")
        )
    raise NoEmbeddingsError(f"{source.name} has no weights beside its tokenizer.")


def _load_weights_only(source: Source, files: list[str]) -> tuple[str, Table]:
    import torch

    for file in files:
        path = source.path(file)
        with path.open("rb") as stream:
            head = stream.read(64)
        refuse_lfs_pointer(source, file, head)
        try:
            weights = torch.load(path, "cpu", weights_only=True, mmap=head.startswith(b"PK"))
            for name in embedding_names(weights):
                if weights[name].ndim == 2:
                    return file, weights[name].detach().float().numpy()
        except Exception as error:
            raise unreadable(source, file, first_line(error)) from error
    raise NoEmbeddingsError(f"The weights of {source.name} hold no table of token embeddings.")


@contextmanager
def _blaming(source: Source, file: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError, OSError, NotImplementedError) as error:
        raise unreadable(source, file, first_line(error)) from error
