"""Find the input embedding tensor among a model's weights, and read rows of it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source
from lexaudit.tokenizer.formats.extent import Extent
from lexaudit.tokenizer.formats.gguf_header import NEWER_TYPE
from lexaudit.tokenizer.formats.onnx_graph import read_onnx_parts
from lexaudit.tokenizer.limits import MAX_TABLE_VALUES, MalformedError, blaming, reading
from lexaudit.tokenizer.weights import WeightFormat, list_tensors

# The last part of the tensor's name, likeliest first.
_NAMES = (
    "word_embeddings", "shared", "wte", "embed_tokens", "word_embedding", "tok_embeddings",
    "embed_in", "token_embedding", "tokens_embed", "embed_token",
)  # fmt: skip
_NOT_TEXT = re.compile(
    r"vision|visual|audio|position|patch|code_predictor|relative|pos_|type|spec_|norm"
)
_FLOATS = {"F64": "<f8", "F32": "<f4", "F16": "<f2"}
_QUANTIZED = {"U8": "u1", "I8": "i1"}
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
    last = {name: _last_part(name) for name in names if not _NOT_TEXT.search(name)}
    known = [name for name, part in last.items() if part in _NAMES]
    if known:
        return sorted(
            known, key=lambda name: (_NAMES.index(last[name]), "decoder" in name, len(name))
        )
    return sorted((name for name, part in last.items() if "emb" in part or part == "w"), key=len)[
        :1
    ]


def _last_part(name: str) -> str:
    return name.removesuffix(".weight").rpartition(".")[2]


def find_tables(source: Source, file: str, format: WeightFormat) -> list[StoredTensor]:
    """The embedding tables in one safetensors, GGUF or ONNX file."""
    if format == "onnx":
        tensors = _first_in_onnx(source, file)
    else:
        tensors = list_tensors(source, file, format)[0]
    names = tensors.keys() & {"token_embd.weight"} if format == "gguf" else embedding_names(tensors)
    with blaming(source, file):
        return [
            _table(file, name, tensors[name], format)
            for name in names
            if len(tensors[name].shape) == 2
        ]


def _first_in_onnx(source: Source, file: str) -> dict[str, Extent]:
    """The first table alone, since walking on would fetch the whole of a hub model's file."""
    with reading(source, file) as stream:
        for name, extent in read_onnx_parts(stream):
            plain = (name or "").removesuffix("_quantized")
            if _last_part(plain) in _NAMES and embedding_names([plain]):
                return {plain: extent}
    return {}


def _table(file: str, name: str, extent: Extent, format: WeightFormat) -> StoredTensor:
    rows, width = extent.shape
    if format == "gguf":
        if extent.type.startswith(NEWER_TYPE):
            raise IncompleteError(
                f"The embeddings in {file} are stored as {extent.type}, which is newer than the "
                "gguf package; upgrade that package, or pass --skip embeddings."
            )
        from gguf import GGMLQuantizationType, quants

        decode = partial(quants.dequantize, qtype=GGMLQuantizationType[extent.type])
    elif format == "onnx" and extent.type in _QUANTIZED:
        # One scale and offset serve the whole table, and no comparison of rows depends on them.
        decode = partial(np.ndarray.view, dtype=_QUANTIZED[extent.type])
    else:
        decode = partial(np.ndarray.view, dtype=_float_type(extent.type))
    if extent.size < rows:
        raise MalformedError(f"the size of {name[:80]} does not match its shape")
    return StoredTensor(file, name, rows, width, extent.offset, extent.size // (rows or 1), decode)


def _float_type(kind: str) -> np.dtype[Any]:
    if kind in _FLOATS:
        return np.dtype(_FLOATS[kind])
    if kind not in _ML_FLOATS:
        raise MalformedError(f"its embeddings are stored as {kind[:20]}, which is not a float type")
    import ml_dtypes

    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, _ML_FLOATS[kind]))
    return dtype
