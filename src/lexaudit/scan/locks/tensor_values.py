"""A tensor's values as a digest, the same in any file and in any float type that holds them."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any, Literal

import numpy as np
from ml_dtypes import bfloat16
from numpy.typing import NDArray

from lexaudit.core.record import Record
from lexaudit.tokenizer.formats.extent import Extent
from lexaudit.tokenizer.limits import MalformedError

# Part of the lock's format, since each block is hashed in the narrowest type that holds it.
_BLOCK = 2**18
_PROBE = 64
FLOATS: dict[str, np.dtype[Any]] = {
    "BF16": np.dtype(bfloat16),
    "F16": np.dtype("<f2"),
    "F32": np.dtype("<f4"),
    "F64": np.dtype("<f8"),
}
_INFINITY = {
    name: int(np.array(np.inf, dtype).view(f"<u{dtype.itemsize}")) for name, dtype in FLOATS.items()
}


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
        if _fits(block[:_PROBE], FLOATS[name]) and _fits(block, FLOATS[name]):
            return name, block.astype(FLOATS[name])
    return kind, block


def _fits(values: NDArray[Any], dtype: np.dtype[Any]) -> bool:
    with np.errstate(all="ignore"):
        return values.astype(dtype).astype(values.dtype).tobytes() == values.tobytes()


def _largest_bits(block: NDArray[Any]) -> int:
    """The bits of the largest magnitude. As integers, floats keep their order, with NaN last."""
    size = block.itemsize
    positive = int(block.view(f"<i{size}").max())
    negative = int(block.view(f"<u{size}").max()) - 2 ** (8 * size - 1)
    return max(positive, negative)
