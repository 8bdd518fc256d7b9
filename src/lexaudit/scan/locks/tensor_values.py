"""A tensor's values as a digest, the same in any file and in any float type that holds them."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from lexaudit.core.record import Record
from lexaudit.tokenizer.formats.extent import Extent
from lexaudit.tokenizer.limits import MalformedError

# Part of the lock's format, since each block is hashed in the narrowest type that holds it.
_BLOCK = 2**18
_PROBE = 64
# NumPy has no bfloat16, which is held as its bits: the upper half of a float32's.
FLOATS: dict[str, np.dtype[Any]] = {
    "BF16": np.dtype("<u2"),
    "F16": np.dtype("<f2"),
    "F32": np.dtype("<f4"),
    "F64": np.dtype("<f8"),
}
_INFINITY = {"BF16": 0xFF << 7, "F16": 0x1F << 10, "F32": 0xFF << 23, "F64": 0x7FF << 52}


class TensorValues(Record):
    type: str
    shape: str
    """Such as `30522x768`."""
    sha256: str
    state: Literal["zero", "not-finite"] | None = None
    """Set if all the values are zero, or if any is NaN or infinite."""

    def equals(self, other: "TensorValues") -> bool:
        return (self.sha256, self.shape) == (other.sha256, other.shape)


def tensor_values(extent: Extent, read: Callable[[int], bytes]) -> TensorValues:
    """Digest the tensor whose bytes `read` gives in order, holding a block at a time."""
    kind, digest = extent.type, sha256()
    step = _BLOCK * (FLOATS[kind].itemsize if kind in FLOATS else 4)
    all_zero, finite = extent.size > 0, True
    for start in range(0, extent.size, step):
        size = min(step, extent.size - start)
        data = read(size)
        if len(data) < size:
            raise MalformedError("it is cut short")
        if kind in FLOATS:
            name, block = _narrowest(kind, np.frombuffer(data, FLOATS[kind]))
            largest = _largest_bits(block)
            all_zero, finite = all_zero and not largest, finite and largest < _INFINITY[name]
        else:
            name, block = kind, np.frombuffer(data, np.uint8)
            all_zero = all_zero and not block.any()
        digest.update(f"{name}:".encode())
        digest.update(block.view(np.uint8).data)
    return TensorValues(
        type=kind,
        shape="x".join(map(str, extent.shape)),
        sha256=digest.hexdigest(),
        state="zero" if all_zero else None if finite else "not-finite",
    )


def _narrowest(kind: str, block: NDArray[Any]) -> tuple[str, NDArray[Any]]:
    """The block in the first of `FLOATS` that holds its values exactly."""
    for name in list(FLOATS)[: list(FLOATS).index(kind)]:
        # Real values rule a narrower type out within the first few.
        if _exactly(block[:_PROBE], name) is not None:
            narrow = _exactly(block, name)
            if narrow is not None:
                return name, narrow
    return kind, block


def _exactly(values: NDArray[Any], name: str) -> NDArray[Any] | None:
    """The values in another type, or None if that changes a bit of them."""
    with np.errstate(all="ignore"):
        source = values.astype("<f4").view("<u4") >> 16 if name == "BF16" else values
        narrow = source.astype(FLOATS[name])
        if narrow.itemsize == 2:
            back = _widened(name, values.dtype).take(narrow.view("<u2"))
        else:
            back = narrow.astype(values.dtype)
    bits = f"<u{values.itemsize}"
    return narrow if np.array_equal(back.view(bits), values.view(bits)) else None


@cache
def _widened(name: str, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Every value of a 16-bit type in another. Looking one up is quicker than converting it."""
    bits = np.arange(2**16, dtype="<u4")
    values = (bits << 16).view("<f4") if name == "BF16" else bits.astype("<u2").view("<f2")
    return values.astype(dtype)


def _largest_bits(block: NDArray[Any]) -> int:
    """The bits of the largest magnitude. As integers, floats keep their order, with NaN last."""
    size = block.itemsize
    positive = int(block.view(f"<i{size}").max())
    negative = int(block.view(f"<u{size}").max()) - 2 ** (8 * size - 1)
    return max(positive, negative)
