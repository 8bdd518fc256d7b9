"""The loss: be right on a row and on its edit, and give the two the same scores."""

from typing import Any

import torch
from torch.nn import functional

_PAIRING = 2.0


def label_loss(logits: Any, targets: Any, independent: bool) -> Any:
    """Summed over the rows."""
    if independent:
        losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        return losses.mean(dim=1).sum()
    return functional.cross_entropy(logits, targets, reduction="sum")


def paired_loss(clean: Any, edited: Any, targets: Any, independent: bool) -> Any:
    """Summed over the rows.

    The label's loss is nearly zero on rows that a model knows well, and so teaches it nothing
    there. The pairing term still does. It measures how far an edit moves the logits as a share of
    their size, which is what decides a flip, and which shrinking all logits cannot lower.
    """
    right = label_loss(clean, targets, independent) + label_loss(edited, targets, independent)
    if not independent:
        clean, edited = (one - one.mean(dim=1, keepdim=True) for one in (clean, edited))
    moved = torch.linalg.vector_norm(edited - clean, dim=1).sum()
    size = torch.linalg.vector_norm(clean, dim=1).mean().clamp(min=1e-3)
    return right / 2 + _PAIRING * moved / size
