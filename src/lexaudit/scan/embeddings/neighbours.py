"""Nearest neighbours among unit vectors: by trying all, or only the likeliest clusters."""

from collections.abc import Iterator

import numpy as np

from lexaudit.scan.embeddings.algebra import Indices, in_blocks, spread, unit
from lexaudit.tokenizer.embeddings import Table

_BLOCK_COMPARISONS = 2**20
_FEWEST_QUERIES = 64
_LEADING_AXES = 128
_CLUSTER_SIZE = 200
_SAMPLE_FOR_A_CLUSTER = 24


def nearest(queries: Table, table: Table, penalty: Table | None = None) -> tuple[Indices, Table]:
    """For each query, the row with the highest cosine less its `penalty`, and that cosine."""
    best = np.empty(len(queries), np.intp)
    step = max(_FEWEST_QUERIES, _BLOCK_COMPARISONS // len(table))
    for start in range(0, len(queries), step):
        scores = queries[start : start + step] @ table.T
        if penalty is not None:
            scores -= penalty
        best[start : start + step] = scores.argmax(axis=1)
    return best, np.einsum("ij,ij->i", queries, table[best])


class Clusters:
    """A table's rows in groups of similar ones, so that a search can pass most of them over."""

    def __init__(self, table: Table) -> None:
        count = len(table) // _CLUSTER_SIZE + 1
        sample = table[spread(len(table), count * _SAMPLE_FOR_A_CLUSTER), :_LEADING_AXES]
        self._centres = sample[spread(len(sample), count)]
        # A few rounds of k-means.
        for _ in range(2):
            belongs = (
                np.arange(count)[:, None] == self._nearest(sample, np.arange(len(sample)), 1).T
            )
            self._centres = unit(belongs.astype(np.float32) @ sample)
        self._members = _groups(self._nearest(table, np.arange(len(table)), 1).ravel(), count)

    def near(self, rows: Table, queries: Indices, tried: int) -> Iterator[tuple[Indices, Indices]]:
        """For each cluster, its members and the queries that have it among their `tried` nearest.

        The `queries` are positions in `rows`, and are given back as positions in `queries`.
        """
        tried = min(tried, len(self._centres))
        chosen = _groups(self._nearest(rows, queries, tried).ravel(), len(self._centres))
        for asking, members in zip(chosen, self._members, strict=True):
            if len(asking) and len(members):
                yield asking // tried, members

    def _nearest(self, rows: Table, queries: Indices, count: int) -> Indices:
        """For each query, this many of the nearest clusters."""
        found = [np.empty((0, count), np.intp)]
        for block in in_blocks(queries):
            scores = rows[block, :_LEADING_AXES] @ self._centres.T
            found.append(np.empty((len(block), count), np.intp))
            for rank in range(count):
                found[-1][:, rank] = best = scores.argmax(axis=1)
                scores[np.arange(len(block)), best] = -np.inf
        return np.concatenate(found)


def _groups(labels: Indices, count: int) -> list[Indices]:
    """By label, the positions that have it."""
    order = np.argsort(labels.astype(np.min_scalar_type(count)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels, minlength=count))[:-1])
