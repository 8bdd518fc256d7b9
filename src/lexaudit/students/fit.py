"""The one training loop, for students and Hugging Face classifiers alike."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any

import numpy as np
import torch

from lexaudit.core.errors import IncompleteError
from lexaudit.core.progress import progress

BATCH_ROWS = 32
LSTM_RATE = 3e-3
ENCODER_RATE = 2e-5
ENCODER_TOKENS_A_PASS = 2048
LSTM_TOKENS_A_PASS = 65_536
_SORTED_BATCHES = 16
_WARM_UP = 0.05


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch for a block, and give the caller's random state back afterwards."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def fit(
    network: torch.nn.Module,
    logits_of: Callable[[list[int]], Any],
    lengths: Sequence[int],
    targets: Sequence[int],
    *,
    learning_rate: float,
    epochs: int,
    seed: int,
    tokens_a_pass: int,
) -> None:
    """Minimise cross-entropy with Adam, the rate warming up and then falling to zero.

    `logits_of` runs the network on the rows at the given positions. A batch goes through in
    parts of `tokens_a_pass`, which bounds the memory.
    """
    sparse = [
        module.weight
        for module in network.modules()
        if isinstance(module, torch.nn.Embedding) and module.sparse and module.weight.requires_grad
    ]
    dense = [p for p in network.parameters() if p.requires_grad and not any(p is s for s in sparse)]
    optimisers = [torch.optim.Adam(dense, lr=learning_rate, fused=True)]
    if sparse:
        optimisers.append(torch.optim.SparseAdam(sparse, lr=learning_rate))
    random = np.random.default_rng(seed)
    batches = [batch for _ in range(epochs) for batch in _epoch(lengths, random)]
    warm_up = ceil(_WARM_UP * len(batches))
    network.train()
    with seeded(seed), torch.enable_grad(), progress("Training", len(batches)) as advance:
        for step, batch in enumerate(batches):
            size = max(1, tokens_a_pass // max(1, *(lengths[row] for row in batch)))
            for start in range(0, len(batch), size):
                rows = batch[start : start + size]
                logits = logits_of(rows)
                wanted = torch.tensor([targets[row] for row in rows], device=logits.device)
                loss = torch.nn.functional.cross_entropy(logits, wanted, reduction="sum")
                if not loss.isfinite():
                    raise IncompleteError("Training diverged; choose a lower --learning-rate.")
                (loss / len(batch)).backward()
            torch.nn.utils.clip_grad_norm_(dense, 1.0)
            for optimiser in optimisers:
                scale = min((step + 1) / warm_up, 1 - step / len(batches))
                optimiser.param_groups[0]["lr"] = learning_rate * scale
                optimiser.step()
                optimiser.zero_grad()
            advance(1)
    network.eval()


def _epoch(lengths: Sequence[int], random: np.random.Generator) -> list[list[int]]:
    """Shuffled batches of rows of like length, which halves the padding."""
    order = random.permutation(len(lengths)).tolist()
    batches = []
    for start in range(0, len(order), BATCH_ROWS * _SORTED_BATCHES):
        run = sorted(order[start : start + BATCH_ROWS * _SORTED_BATCHES], key=lengths.__getitem__)
        batches += [run[at : at + BATCH_ROWS] for at in range(0, len(run), BATCH_ROWS)]
    return [batches[index] for index in random.permutation(len(batches))]
