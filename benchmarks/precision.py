"""Faster arithmetic for the benchmarks that run full-size encoders and report no time."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def bfloat16_products() -> Iterator[None]:
    """Multiply matrices in bfloat16 where the hardware can, which is about three times as fast."""
    import torch

    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)
