"""A model's input embeddings, read without PyTorch and without touching its other weights."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source
from lexaudit.tokenizer.limits import reading, require_length
from lexaudit.tokenizer.tensors import StoredTensor, embedding_names, find_tables
from lexaudit.tokenizer.weights import (
    WeightSet,
    can_unpickle,
    require_whole,
    shard_of,
    unpickled,
    weight_sets,
)

Table = NDArray[np.float32]

_BLOCK_BYTES = 2**19


class NoEmbeddingsError(IncompleteError):
    """The model has no weights, or none that embed tokens."""


def read_embeddings(source: Source) -> Table:
    """The input embedding table as float32, one row for each id."""
    tensors = find_embeddings(source)
    return read_rows(source, tensors[0]) if tensors else read_pickled(source)[1]


def find_embeddings(source: Source) -> list[StoredTensor]:
    """Every stored copy of the table outside pickles, the one that loaders use first."""
    found = []
    sets = _at_top(source)
    # An export is read only where there is nothing that it could have been made from.
    exports = not any(one.format in ("safetensors", "pickle", "gguf") for one in sets)
    for one in sorted(sets, key=lambda one: one.format != "safetensors"):
        if one.format in ("safetensors", "gguf") or (one.format == "onnx" and exports):
            for file in _worth_opening(source, one):
                found += find_tables(source, file, one.format)
            if found and one.format == "onnx" and source.repo:
                break
    return found


def _at_top(source: Source) -> list[WeightSet]:
    top = tuple(file for file in source.files if "/" not in file)
    return weight_sets(replace(source, files=top))


def _worth_opening(source: Source, weights: WeightSet) -> list[str]:
    """The shards that hold a table, and all that lie on this machine, as any may be damaged."""
    require_whole(source, weights)
    if not weights.entry.endswith(".json"):
        return list(weights.files)
    shards = shard_of(source, weights.entry)
    local = [file for file in weights.files if (source.folder / file).exists()]
    return list(dict.fromkeys([*(shards[name] for name in embedding_names(shards)), *local]))


def read_rows(source: Source, tensor: StoredTensor, ids: NDArray[np.intp] | None = None) -> Table:
    """Some rows, or all. Memory follows the rows asked for, not the size of the table."""
    step = max(1, _BLOCK_BYTES // tensor.row_bytes)
    size = tensor.rows * tensor.row_bytes
    with reading(source, tensor.file) as stream:
        require_length(stream, tensor.offset + size)
        ids = np.arange(tensor.rows) if ids is None else ids
        table = np.empty((len(ids), tensor.width), np.float32)
        order = np.argsort(ids, kind="stable")
        starts = np.flatnonzero(np.diff(ids[order] // step)) + 1
        for wanted in np.split(order, starts) if len(ids) else ():
            first, last = int(ids[wanted[0]]), int(ids[wanted[-1]])
            stream.seek(tensor.offset + first * tensor.row_bytes)
            data = stream.read((last + 1 - first) * tensor.row_bytes)
            raw = np.frombuffer(data, np.uint8).reshape(-1, tensor.row_bytes)
            with np.errstate(all="ignore"):
                table[wanted] = tensor.decode(raw[ids[wanted] - first])
    return table


def read_pickled(source: Source) -> tuple[str, Table]:
    """The file and table of a model that has only PyTorch's own format, which needs PyTorch."""
    sets = _at_top(source)
    pickled = [one for one in sets if one.entry.startswith("pytorch_model")]
    pickled = [one for one in pickled if one.format == "pickle"]
    others = [one for one in sets if one.format in ("onnx", "other")]
    if pickled and can_unpickle():
        for file in (file for one in pickled for file in _worth_opening(source, one)):
            with unpickled(source, file) as weights:
                for name in embedding_names(weights):
                    if weights[name].ndim == 2:
                        return file, weights[name].detach().float().numpy()
    elif (pickled or others) and not any(one.format == "safetensors" for one in sets):
        raise IncompleteError(
            f"The embeddings in {(pickled + others)[0].entry} of {source.name} cannot be read: "
            "convert the weights to safetensors"
            + (", or install PyTorch 2.6 or later." if pickled else ".")
        )
    if sets:
        raise NoEmbeddingsError(f"The weights of {source.name} hold no table of token embeddings.")
    raise NoEmbeddingsError(f"{source.name} has no weights beside its tokenizer.")
