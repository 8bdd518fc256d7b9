"""Find the input embedding tensor among a model's weights, and read rows of it."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from lexaudit.core.source import Source
from lexaudit.tokenizer.formats.gguf_header import read_header
from lexaudit.tokenizer.formats.strict_json import parse_object
from lexaudit.tokenizer.limits import (
    MAX_FILE_BYTES,
    MAX_TABLE_VALUES,
    MalformedError,
    refuse_lfs_pointer,
)

# The last part of the tensor's name, likeliest first.
_NAMES = (
    "word_embeddings", "shared", "wte", "embed_tokens", "word_embedding", "tok_embeddings",
    "embed_in", "token_embedding", "tokens_embed", "embed_token",
)  # fmt: skip
_NOT_TEXT = re.compile(
    r"vision|visual|audio|position|patch|code_predictor|relative|pos_|type|spec_|norm"
)
_FLOATS = {"F64": "<f8", "F32": "<f4", "F16": "<f2"}
_ML_FLOATS = {"BF16": "bfloat16", "F8_E4M3": "float8_e4m3fn", "F8_E5M2": "float8_e5m2"}


@dataclass(frozen=True)
class StoredTensor:
    """Where a table's rows lie in a file, and how their bytes become numbers."""

    file: str
    name: str
    rows: int
    width: int
    offset: int
    row_bytes: int
    decode: Callable[[NDArray[np.uint8]], NDArray[Any]]

    def __post_init__(self) -> None:
        if not 0 < self.rows * self.width <= MAX_TABLE_VALUES:
            raise MalformedError("its embedding table is empty or over the limit of 2^32 values")


def embedding_names(names: Iterable[str]) -> list[str]:
    """The tensors that hold token embeddings: several where a model stores tied copies."""
    last = {
        name: name.removesuffix(".weight").rpartition(".")[2]
        for name in names
        if not _NOT_TEXT.search(name)
    }
    known = [name for name, part in last.items() if part in _NAMES]
    if known:
        return sorted(
            known, key=lambda name: (_NAMES.index(last[name]), "decoder" in name, len(name))
        )
    return sorted((name for name, part in last.items() if "emb" in part or part == "w"), key=len)[
        :1
    ]


def find_in_safetensors(source: Source, file: str) -> list[StoredTensor]:
    """The embedding tables in one file, by its header; the library needs the whole file."""
    with source.open(file) as stream:
        head = stream.read(64)
        refuse_lfs_pointer(source, file, head)
        size = int.from_bytes(head[:8], "little")
        if size > MAX_FILE_BYTES:
            raise MalformedError(f"its header is over the limit of {MAX_FILE_BYTES >> 20} MiB")
        stream.seek(8)
        header = parse_object(stream.read(size))
        spans = [entry.get("data_offsets") for entry in header.values() if isinstance(entry, dict)]
        ends = [
            span[-1] for span in spans if isinstance(span, list) and span and type(span[-1]) is int
        ]
        require_length(stream, 8 + size + max(ends, default=0))
    found = []
    for name in embedding_names(header):
        match header[name]:
            case {
                "dtype": str(kind),
                "shape": [int(rows), int(width)],
                "data_offsets": [int(start), int(end)],
            }:
                dtype = _float_type(kind)
                if min(start, rows, width) < 0 or end - start != rows * width * dtype.itemsize:
                    raise MalformedError(f"the size of {name} does not match its shape")
                offset, row_bytes = 8 + size + start, width * dtype.itemsize
                found.append(
                    StoredTensor(file, name, rows, width, offset, row_bytes, _viewer(dtype))
                )
    return found


def find_in_gguf(source: Source, file: str) -> list[StoredTensor]:
    with source.open(file) as stream:
        refuse_lfs_pointer(source, file, stream.read(64))
        stream.seek(0)
        tensors = read_header(stream).tensors
        require_length(stream, 1 + max((info.offset for info in tensors.values()), default=0))
    info = tensors.get("token_embd.weight")
    if info is None or len(info.shape) != 2:
        return []
    from gguf import GGMLQuantizationType, quants

    kind = GGMLQuantizationType(info.type)
    row_bytes = math.prod(quants.quant_shape_to_byte_shape(info.shape, kind)[1:])
    rows, width = info.shape
    return [
        StoredTensor(
            file, "token_embd.weight", rows, width, info.offset, row_bytes,
            lambda raw: quants.dequantize(raw, kind),
        )
    ]  # fmt: skip


def require_length(stream: IO[bytes], length: int) -> None:
    stream.seek(length - 1)
    if not stream.read(1):
        raise MalformedError("it is cut short")


def _float_type(kind: str) -> np.dtype[Any]:
    if kind in _FLOATS:
        return np.dtype(_FLOATS[kind])
    if kind not in _ML_FLOATS:
        raise MalformedError(f"its embeddings are stored as {kind[:20]}, which is not a float type")
    import ml_dtypes

    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, _ML_FLOATS[kind]))
    return dtype


def _viewer(dtype: np.dtype[Any]) -> Callable[[NDArray[np.uint8]], NDArray[Any]]:
    return lambda raw: raw.view(dtype)
