"""The header of a safetensors file, held to the library's own rules.

The library needs the whole file on disk and does not say where a tensor lies.
"""

import math
import re
from typing import IO, Any

from lexaudit.tokenizer.formats.extent import Extent
from lexaudit.tokenizer.formats.strict_json import RepeatingObject, parse_object
from lexaudit.tokenizer.limits import MAX_FILE_BYTES, MalformedError, require_length

_TYPE = re.compile(r"BOOL|[IU](8|16|32|64)|B?F16|F32|[FC]64|F4|F6_E\dM\d|F8_E\dM\d(FNUZ)?")


def read_safetensors_header(stream: IO[bytes]) -> tuple[dict[str, Extent], dict[str, Any]]:
    """The tensors by name, and the metadata."""
    size = int.from_bytes(stream.read(8), "little")
    if size > MAX_FILE_BYTES:
        raise MalformedError(f"its header is over the limit of {MAX_FILE_BYTES >> 20} MiB")
    header = parse_object(stream.read(size))
    if isinstance(header, RepeatingObject):
        raise MalformedError("its header gives a tensor twice")
    metadata = header.pop("__metadata__", None) or {}
    if not isinstance(metadata, dict) or set(map(type, metadata.values())) - {str}:
        raise MalformedError("its metadata is not text")
    end = 8 + size
    tensors = {name: _extent(name, entry, end) for name, entry in header.items()}
    for extent in sorted(tensors.values(), key=lambda extent: (extent.offset, extent.size)):
        if extent.offset != end:
            raise MalformedError("its tensors overlap or leave a gap")
        end += extent.size
    require_length(stream, end)
    if stream.read(1):
        raise MalformedError("it holds bytes past its last tensor")
    return tensors, metadata


def _extent(name: str, entry: Any, base: int) -> Extent:
    match entry:
        case {"dtype": str(kind), "shape": list(shape), "data_offsets": [start, end]} if (
            _TYPE.fullmatch(kind) and all(type(n) is int and n >= 0 for n in (*shape, start, end))
        ):
            bits = 8 if kind == "BOOL" else int(re.findall(r"\d+", kind)[0])
            if 8 * (end - start) != math.prod(shape) * bits:
                raise MalformedError(f"the size of {name[:80]} does not match its shape")
            return Extent(kind, tuple(shape), base + start, end - start)
    raise MalformedError(f"{name[:80]} lacks a known type, a shape or a place in the file")
