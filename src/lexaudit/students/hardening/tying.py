"""Pulling the vectors of synonyms together, for a model that has one vector a word.

Gradients would get there too, but slowly: each rare word is met a few times an epoch. This is
retrofitting (Faruqui et al. 2015), with each pair weighted by its rating.
"""

from collections.abc import Iterable
from typing import Any

import torch

# Against a word's own vector, a pair rated 0.9 pulls 16 times as hard, and one rated 0.5 half.
_STRENGTH, _SHARPNESS = 30.0, 6
_LEAST_CHANCE = 0.5
_ROUNDS, _STEP = 12, 0.8


@torch.no_grad()
def tie(vectors: Any, pairs: Iterable[tuple[int, int, float]]) -> None:
    """In place. Each pair is two rows, and the chance that one may stand for the other."""
    if not (found := [pair for pair in pairs if pair[2] >= _LEAST_CHANCE]):
        return
    first, second, chances = (
        torch.tensor(one, device=vectors.device) for one in zip(*found, strict=True)
    )
    rows, others = torch.cat([first, second]), torch.cat([second, first])
    pulls = (_STRENGTH * chances**_SHARPNESS).repeat(2)[:, None].to(vectors)
    own = vectors.clone()
    totals = torch.ones_like(own[:, :1]).index_add(0, rows, pulls)
    for _ in range(_ROUNDS):
        # Most of the way: at a full step, two close synonyms would only trade places.
        vectors.lerp_(own.index_add(0, rows, vectors[others] * pulls) / totals, _STEP)
