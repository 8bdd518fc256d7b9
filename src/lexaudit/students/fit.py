"""Gradient descent, for students and Hugging Face classifiers alike."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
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


def fast_arithmetic(network: Any) -> Any:
    """A block in which a transformer multiplies in bfloat16, where the processor has that built in.

    It is 1.5 to 3 times as fast. The weights stay in full precision.
    """
    device = next(network.parameters()).device.type
    is_native = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if device == "cuda"
        else device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    )
    has_lstm = any(isinstance(one, torch.nn.LSTM) for one in network.modules())
    return torch.autocast(device, torch.bfloat16) if is_native and not has_lstm else nullcontext()


class Descent:
    """Adam, at a rate that warms up and then falls to zero."""

    def __init__(
        self, network: torch.nn.Module, rate: float, steps: int, sparse_boost: float = 1
    ) -> None:
        """A row of a sparse table is seldom met, so it may move `sparse_boost` times as fast."""
        sparse = [
            module.weight
            for module in network.modules()
            if isinstance(module, torch.nn.Embedding)
            and module.sparse
            and module.weight.requires_grad
        ]
        trained = (one for one in network.parameters() if one.requires_grad)
        self._dense = [one for one in trained if not any(one is other for other in sparse)]
        self.optimisers: list[Any] = [torch.optim.Adam(self._dense, lr=rate, fused=True)]
        if sparse:
            self.optimisers.append(torch.optim.SparseAdam(sparse, lr=rate))
        self._rates, self._steps = (rate, rate * sparse_boost), steps

    def add(self, loss: Any) -> None:
        """Add a loss's gradient to the next step."""
        if not loss.isfinite():
            raise IncompleteError("Training diverged; choose a lower --learning-rate.")
        loss.backward()

    def step(self, number: int) -> None:
        torch.nn.utils.clip_grad_norm_(self._dense, 1.0)
        scale = min((number + 1) / ceil(_WARM_UP * self._steps), 1 - number / self._steps)
        for optimiser, rate in zip(self.optimisers, self._rates, strict=False):
            optimiser.param_groups[0]["lr"] = rate * scale
            optimiser.step()
            optimiser.zero_grad()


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
    """Minimise cross-entropy. `logits_of` runs the network on the rows at the given positions."""
    batches = shuffled_batches(lengths, epochs, seed)
    descent = Descent(network, learning_rate, len(batches))
    network.train()
    with seeded(seed), torch.enable_grad(), progress("Training", len(batches)) as advance:
        for step, batch in enumerate(batches):
            for rows in in_parts(batch, max(lengths[row] for row in batch), tokens_a_pass):
                with fast_arithmetic(network):
                    logits = logits_of(rows).float()
                wanted = torch.tensor([targets[row] for row in rows], device=logits.device)
                loss = torch.nn.functional.cross_entropy(logits, wanted, reduction="sum")
                descent.add(loss / len(batch))
            descent.step(step)
            advance(1)
    network.eval()


def in_parts(batch: list[int], longest: int, tokens_a_pass: int) -> list[list[int]]:
    """A batch goes through in parts, which bounds the memory."""
    size = max(1, tokens_a_pass // max(1, longest))
    return [batch[start : start + size] for start in range(0, len(batch), size)]


def shuffled_batches(
    lengths: Sequence[int], epochs: int, seed: int | list[int], size: int = BATCH_ROWS
) -> list[list[int]]:
    random = np.random.default_rng(seed)
    return [batch for _ in range(epochs) for batch in _epoch(lengths, random, size)]


def _epoch(lengths: Sequence[int], random: np.random.Generator, size: int) -> list[list[int]]:
    """Shuffled batches of rows of like length, which halves the padding."""
    order = random.permutation(len(lengths)).tolist()
    batches = []
    for start in range(0, len(order), size * _SORTED_BATCHES):
        run = sorted(order[start : start + size * _SORTED_BATCHES], key=lengths.__getitem__)
        batches += [run[at : at + size] for at in range(0, len(run), size)]
    return [batches[index] for index in random.permutation(len(batches))]
