"""Faster arithmetic for the benchmarks that run full-size encoders and report no time."""

from typing import Any


def bfloat16_products(enabled: bool = True) -> Any:
    """A block in which a CPU multiplies matrices in bfloat16: several times as fast, if it can."""
    import torch

    return torch.autocast("cpu", torch.bfloat16, enabled=enabled)
