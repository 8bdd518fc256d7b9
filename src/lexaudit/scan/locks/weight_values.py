"""One set of weights by value, however it is split into files."""

import json
import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from io import BytesIO
from typing import Any

from pydantic import JsonValue

from lexaudit.core.record import Record
from lexaudit.core.source import Source
from lexaudit.scan.locks.tensor_values import TensorValues, tensor_values
from lexaudit.scan.reading.steps import digest
from lexaudit.tokenizer.formats.extent import Extent
from lexaudit.tokenizer.formats.gguf_vocabulary import PREFIX
from lexaudit.tokenizer.formats.onnx_graph import read_onnx_parts
from lexaudit.tokenizer.limits import blaming, reading, unreadable
from lexaudit.tokenizer.weights import (
    WeightSet,
    can_unpickle,
    list_tensors,
    shard_of,
    unpickled,
)

_LONGEST_VALUE = 500
_TORCH_TYPES = {
    "bfloat16": "BF16", "float16": "F16", "float32": "F32", "float64": "F64", "bool": "BOOL",
    "uint8": "U8", "int8": "I8", "int16": "I16", "int32": "I32", "int64": "I64",
}  # fmt: skip
# Held by the tokenizer's snapshot, or only about the file and who made it.
_NOT_METADATA = re.compile(
    r"tokenizer\.(ggml\.(tokens|scores|merges|precompiled_charsmap)|chat_template.*)"
    r"|(split|quantize)\..*|general\.(author|version|organization|description|license.*|url|doi"
    r"|uuid|repo_url|source\..*|base_model\..*|dataset.*|tags|languages|quantized_by|size_label"
    r"|basename|finetune|alignment)"
)


class WeightValues(Record):
    tensors: dict[str, TensorValues] | None = None
    """None for a format that is not read by value."""
    metadata: dict[str, JsonValue] = {}
    """What the files say beside the tensors: a GGUF's settings, a digest of an ONNX graph."""
    sha256: str | None = None
    """Of the files as bytes, where a reader of the lock may be unable to read them by value."""

    @property
    def identity(self) -> object:
        """What tells these weights from any others, however they are stored."""
        tensors = (self.tensors or {}).items()
        return sorted((name, one.shape, one.sha256) for name, one in tensors) or self.sha256


def weight_values(
    source: Source, weights: WeightSet, preferred: bool, digest_of: Callable[[str], str]
) -> WeightValues:
    """A pickle is opened only if it is `preferred` by loaders, and that is safe."""
    if weights.format in ("pickle", "other"):
        with blaming(source, weights.entry):
            whole = sha256("".join(map(digest_of, weights.files)).encode()).hexdigest()
        if weights.format == "other" or not (preferred and can_unpickle()):
            return WeightValues(sha256=whole)
    else:
        whole = None
    tensors: dict[str, TensorValues] = {}
    metadata: dict[str, Any] = {}
    home: dict[str, str] = {}
    for file in weights.files:
        # All of it is needed, so it goes to the hub's cache and not into pieces in ours.
        source.path(file)
        for name, values in _read(source, file, weights, metadata):
            if not tensors.setdefault(name, values).equals(values):
                raise unreadable(source, file, f"it gives {name[:80]} a second, different value")
            home[name] = file
    if weights.entry.endswith(".json"):
        for name in shard_of(source, weights.entry).keys() - home.keys():
            raise unreadable(source, weights.entry, f"none of its files holds {name[:80]}")
    # safetensors notes which names it dropped as copies of a tensor that it kept.
    metadata = {key: value for key, value in metadata.items() if str(value) not in tensors}
    return WeightValues(
        tensors=dict(sorted(tensors.items())), metadata=_settings(metadata), sha256=whole
    )


def _read(
    source: Source, file: str, weights: WeightSet, metadata: dict[str, Any]
) -> Iterator[tuple[str, TensorValues]]:
    """One file's tensors. What else it says is added to `metadata`."""
    if weights.format == "pickle":
        yield from _read_pickled(source, file)
        return
    extents, stated = (
        _list_onnx(source, file)
        if weights.format == "onnx"
        else list_tensors(source, file, weights.format)
    )
    metadata |= stated | metadata
    pool = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
    try:
        found = pool.map(partial(_read_tensor, source, file), extents.values())
        yield from zip(extents, found, strict=True)
    finally:
        pool.shutdown(cancel_futures=True)


def _read_tensor(source: Source, file: str, extent: Extent) -> TensorValues:
    with reading(source, file) as stream:
        stream.seek(extent.offset)
        return tensor_values(extent, stream.read)


def _list_onnx(source: Source, file: str) -> tuple[dict[str, Extent], dict[str, Any]]:
    tensors: dict[str, Extent] = {}
    graph = sha256()
    with reading(source, file) as stream:
        for name, extent in read_onnx_parts(stream):
            if name is not None and name not in tensors:
                tensors[name] = extent
                continue
            stream.seek(extent.offset)
            for start in range(0, extent.size, 2**20):
                graph.update(stream.read(min(2**20, extent.size - start)))
    return tensors, {"the graph's digest": graph.hexdigest()}


def _read_pickled(source: Source, file: str) -> list[tuple[str, TensorValues]]:
    import torch

    found = []
    with unpickled(source, file) as weights:
        for name, tensor in weights.items():
            kind = str(tensor.dtype).removeprefix("torch.")
            raw = tensor.detach().contiguous().reshape(-1).view(torch.uint8).numpy()
            extent = Extent(_TORCH_TYPES.get(kind, kind), tuple(tensor.shape), 0, raw.size)
            found.append((str(name), tensor_values(extent, BytesIO(raw).read)))
    return found


def _settings(metadata: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for key, value in metadata.items():
        if not _NOT_METADATA.fullmatch(key) and (key, value) != ("format", "pt"):
            text = json.dumps(value)
            found[key.removeprefix(PREFIX)] = digest(text) if len(text) > _LONGEST_VALUE else value
    return found
