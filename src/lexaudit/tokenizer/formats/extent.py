"""Where a tensor lies in a file of weights, whatever the format."""

from typing import NamedTuple


class Extent(NamedTuple):
    type: str
    """As safetensors and GGUF name it: `F32`, `BF16`, `Q4_K`."""
    shape: tuple[int, ...]
    offset: int
    """From the start of the file."""
    size: int
    """In bytes."""
