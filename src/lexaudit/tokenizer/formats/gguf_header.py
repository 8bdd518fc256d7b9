"""The header of a GGUF file.

The `gguf` package's reader needs the whole file on disk, takes seconds over a vocabulary and
trusts the counts that it reads, so the header is parsed here.
"""

import io
import math
import struct
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from lexaudit.tokenizer.formats.extent import Extent
from lexaudit.tokenizer.limits import (
    MAX_FILE_BYTES,
    MAX_NESTING,
    MAX_TOKENS,
    MalformedError,
    require_length,
)

_SCALARS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_STRING, _ARRAY = 8, 9
_CHUNK = 2**22
NEWER_TYPE = "ggml type "
"""Starts the name of a tensor type that the gguf package does not know yet."""
_MOST_TYPES = 1024


@dataclass(frozen=True)
class Header:
    metadata: dict[str, Any]
    tensors: dict[str, Extent]


class _Cursor:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._data, self.position = stream, bytearray(), 0

    def take(self, size: int) -> bytearray:
        start, self.position = self.position, self.position + size
        if self.position > len(self._data):
            if self.position > MAX_FILE_BYTES:
                raise MalformedError(f"its header is over the limit of {MAX_FILE_BYTES >> 20} MiB")
            self._data += self._stream.read(max(size, _CHUNK))
            if self.position > len(self._data):
                raise MalformedError("it is cut short")
        return self._data[start : self.position]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def count(self, size: int = 8) -> int:
        count = self.number(size)
        if count > MAX_TOKENS:
            raise MalformedError(f"it declares a list over the limit of {MAX_TOKENS:,} items")
        return count

    def string(self) -> str:
        return self.take(self.number(8)).decode(errors="backslashreplace")

    def name(self) -> str:
        return self.take(self.number(8)).decode()

    def values(self, kind: int, count: int, depth: int = 0) -> list[Any]:
        if kind in _SCALARS:
            layout = f"<{count}{_SCALARS[kind]}"
            return list(struct.unpack(layout, self.take(struct.calcsize(layout))))
        if kind == _STRING:
            return [self.string() for _ in range(count)]
        if kind != _ARRAY:
            raise MalformedError(f"it holds a value of unknown type {kind}")
        if depth >= MAX_NESTING:
            raise MalformedError(f"it is nested deeper than the limit of {MAX_NESTING} levels")
        return [self.values(self.number(4), self.count(), depth + 1) for _ in range(count)]


def read_header(stream: IO[bytes]) -> Header:
    """The header, if llama.cpp would accept it and the file holds every tensor that it lists."""
    cursor = _Cursor(stream)
    if cursor.take(4) != b"GGUF":
        raise MalformedError("it is not a GGUF file")
    if cursor.number(4) not in (2, 3):
        raise MalformedError("it is not little-endian GGUF of version 2 or 3")
    tensor_count, key_count = cursor.count(), cursor.count()
    metadata: dict[str, Any] = {}
    for _ in range(key_count):
        key = cursor.name()
        if key in metadata:
            raise MalformedError(f"it gives the key {key[:80]} twice")
        metadata[key] = cursor.values(cursor.number(4), 1)[0]
    listed = {}
    for _ in range(tensor_count):
        name = cursor.name()
        if name in listed:
            raise MalformedError(f"it gives the tensor {name[:80]} twice")
        shape = tuple(cursor.values(10, cursor.count(4))[::-1])
        listed[name] = (shape, cursor.number(4), cursor.number(8))
    alignment = metadata.get("general.alignment", 32)
    if type(alignment) is not int or alignment < 1 or alignment.bit_count() != 1:
        raise MalformedError("its alignment is not a power of two")
    start = end = cursor.position + -cursor.position % alignment
    tensors = {}
    following = [start + at for _, _, at in listed.values()][1:]
    for (name, (shape, kind, at)), limit in zip(listed.items(), [*following, None], strict=False):
        if start + at != end + -end % alignment:
            raise MalformedError("its tensors overlap or leave a gap")
        extent = _extent(name, shape, kind, start + at)
        if extent.type.startswith(NEWER_TYPE):
            # Its size cannot be worked out, so it has all the room up to the next tensor.
            extent = extent._replace(size=max(1, (limit or _length(stream)) - extent.offset))
        tensors[name], end = extent, extent.offset + extent.size
    if tensors:
        require_length(stream, end)
    return Header(metadata, tensors)


def _length(stream: IO[bytes]) -> int:
    """0 for a file on the hub. It is downloaded before its tensors are compared."""
    with suppress(io.UnsupportedOperation):
        return stream.seek(0, io.SEEK_END)
    return 0


def _extent(name: str, shape: tuple[int, ...], code: int, offset: int) -> Extent:
    from gguf import GGML_QUANT_SIZES, GGMLQuantizationType

    if max(GGML_QUANT_SIZES) < code < _MOST_TYPES:
        return Extent(f"{NEWER_TYPE}{code}", shape, offset, 0)
    if code not in GGML_QUANT_SIZES:
        raise MalformedError(f"the type of {name[:80]} is none that llama.cpp loads")
    kind = GGMLQuantizationType(code)
    values, size = GGML_QUANT_SIZES[kind]
    if len(shape) > 4 or math.prod(shape[-1:]) % values:
        raise MalformedError(f"the shape of {name[:80]} does not suit its type")
    return Extent(kind.name, shape, offset, math.prod(shape) // values * size)
