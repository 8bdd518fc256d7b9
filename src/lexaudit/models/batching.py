"""Batches of like lengths, so that little arithmetic goes to padding."""

from collections.abc import Iterator, Sequence

_PADDING_ALLOWED = 1.2


def tokens_a_pass(device_type: str) -> int:
    """The most tokens in one pass. On a CPU, more no longer fit the caches."""
    return 512 if device_type == "cpu" else 16_384


def like_lengths(
    sizes: Sequence[int], most_items: int, most_total: float = float("inf")
) -> Iterator[list[int]]:
    """Positions in `sizes`, shortest first, in batches within both limits."""
    batch: list[int] = []
    total = 0
    for position in sorted(range(len(sizes)), key=sizes.__getitem__):
        padded = sizes[position] * (len(batch) + 1)
        total += sizes[position]
        wasteful = most_total < float("inf") and padded > total * _PADDING_ALLOWED
        if batch and (len(batch) == most_items or padded > most_total or wasteful):
            yield batch
            batch, total = [], sizes[position]
        batch.append(position)
    if batch:
        yield batch
