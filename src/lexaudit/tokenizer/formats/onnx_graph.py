"""The weights inside an ONNX file, found by walking its protobuf fields.

The `onnx` package is not in the base install, and would hold the whole file in memory.
"""

from collections.abc import Iterator
from typing import IO, NamedTuple

from lexaudit.tokenizer.formats.extent import Extent
from lexaudit.tokenizer.limits import MalformedError, require_length

# Field numbers in onnx.proto: of the model, of its graph, and of a tensor.
_GRAPH, _ABOUT = 7, {2, 3, 6}
_INITIALIZER = 5
_DIMS, _TYPE, _NAME, _RAW = 1, 2, 8, 9
_TYPES = {1: "F32", 2: "U8", 3: "I8", 6: "I32", 7: "I64", 10: "F16", 11: "F64", 16: "BF16"}


class _ProtoField(NamedTuple):
    number: int
    start: int
    """Of its tag."""
    body: int
    end: int
    value: int | None
    """None unless it is a plain integer."""


def read_onnx_parts(stream: IO[bytes]) -> Iterator[tuple[str | None, Extent]]:
    """Each named tensor, and with no name each other stretch that bears on what the model does."""
    has_graph = False
    for field in _fields(stream, 0):
        if field.number == _GRAPH and field.value is None:
            has_graph = True
            for inner in _fields(stream, field.body, field.end):
                is_tensor = inner.number == _INITIALIZER and inner.value is None
                yield (_tensor(stream, inner) if is_tensor else None) or _stretch(inner)
        elif field.number not in _ABOUT:
            yield _stretch(field)
    if not has_graph:
        raise MalformedError("it holds no ONNX graph")


def _stretch(field: _ProtoField) -> tuple[None, Extent]:
    return None, Extent("bytes", (), field.start, field.end - field.start)


def _tensor(stream: IO[bytes], whole: _ProtoField) -> tuple[str, Extent] | None:
    """None unless it is no more than a name, a type, a shape and raw data."""
    shape, found = [], {}
    for field in _fields(stream, whole.body, whole.end):
        if field.number == _DIMS and field.value is not None:
            shape.append(field.value)
        # Field 14 with the value 0 says that the data is in this file.
        elif (field.number, field.value) != (14, 0):
            found[field.number] = field
    if found.keys() != {_TYPE, _NAME, _RAW}:
        return None
    stream.seek(found[_NAME].body)
    name = stream.read(min(found[_NAME].end - found[_NAME].body, 4096)).decode()
    code, raw = found[_TYPE].value or 0, found[_RAW]
    return name, Extent(
        _TYPES.get(code, f"type {code}"), tuple(shape), raw.body, raw.end - raw.body
    )


def _fields(stream: IO[bytes], start: int, limit: int | None = None) -> Iterator[_ProtoField]:
    """The fields of the message that ends at `limit`, or with the file."""
    while start != limit:
        stream.seek(start)
        if limit is None and not stream.read(1):
            return
        stream.seek(start)
        number, wire = divmod(_integer(stream), 8)
        if not number or wire not in (0, 1, 2, 5):
            raise MalformedError("it is not an ONNX file")
        value = _integer(stream) if wire == 0 else None
        size = _integer(stream) if wire == 2 else {1: 8, 5: 4}.get(wire, 0)
        body = stream.tell()
        if limit is None:
            require_length(stream, body + size)
        elif body + size > limit:
            raise MalformedError("it is not an ONNX file")
        yield _ProtoField(number, start, body, body + size, value)
        start = body + size


def _integer(stream: IO[bytes]) -> int:
    value = 0
    for shift in range(0, 70, 7):
        if not (byte := stream.read(1)):
            raise MalformedError("it is cut short")
        value |= (byte[0] & 127) << shift
        if byte[0] < 128:
            return value
    raise MalformedError("it is not an ONNX file")
