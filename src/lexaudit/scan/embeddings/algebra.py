"""Bringing two embedding tables into one space, a block of rows at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexaudit.tokenizer.embeddings import Table

Indices = NDArray[np.intp]
RowReader = Callable[[Indices], Table]

_FEW_ROWS, _MANY_ROWS = 1000, 8000
_BLOCK_ROWS = 2048
_WHITENING_VALUES = 2**23
_MOST_ITERATIONS = 30
_WIDEST_EXACT = 1024


def unit(rows: Table) -> Table:
    """Scale each row to length 1, in place."""
    rows *= 1 / (np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + 1e-12)
    return rows


def spread(count: int, most: int) -> Indices:
    """Up to `most` evenly spaced positions out of `count`."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)


def in_blocks(positions: Indices) -> Iterator[Indices]:
    return (positions[at : at + _BLOCK_ROWS] for at in range(0, len(positions), _BLOCK_ROWS))


def gathered(read: RowReader, positions: Indices, width: int) -> Table:
    """`read` of all the positions, with no working copy larger than a block."""
    rows = np.empty((len(positions), width), np.float32)
    for number, block in enumerate(in_blocks(positions)):
        rows[number * _BLOCK_ROWS :][: len(block)] = read(block)
    return rows


def widened(half: NDArray[np.float16]) -> Table:
    """Finite 16-bit floats as 32-bit ones. Moving the bits is ten times quicker than `astype`."""
    bits = half.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= np.int32(-0x70000001)
    values: Table = bits.view(np.float32)
    values *= np.float32(2.0**112)
    return values


class Rows:
    """Some rows of a table, seen from their centre. They are read as needed, and never held."""

    def __init__(self, read: RowReader, ids: Indices, width: int) -> None:
        self.count, self.width = len(ids), width
        self._read, self._ids = read, ids
        self._centre = np.median(self._raw(spread(self.count, _FEW_ROWS)), axis=0)

    def directions(self, positions: Indices) -> Table:
        """These rows less the centre, of length 1, and of a very wide table on its leading axes."""
        rows = self._unit(positions)
        return rows if self._basis is None else rows @ self._basis

    def projected(self, positions: Indices, matrix: Table) -> Table:
        """The `directions` times a matrix, each of length 1 again."""
        matrix = matrix if self._basis is None else self._basis @ matrix
        shift = self._centre @ matrix
        return gathered(lambda ids: unit(self._raw(ids) @ matrix - shift), positions, len(shift))

    def whitened(self, most_axes: int) -> Table:
        """Every row on the principal axes, each of which has the variance 1."""
        sample = self.directions(
            spread(self.count, max(_MANY_ROWS, _WHITENING_VALUES // self.width))
        )
        axes = _whitening(sample.T @ sample / len(sample), most_axes)
        return gathered(
            lambda ids: self.directions(ids) @ axes, np.arange(self.count), axes.shape[1]
        )

    def equals(self, other: "Rows") -> bool:
        return (self.count, self.width) == (other.count, other.width) and all(
            np.array_equal(self._raw(block), other._raw(block))
            for block in in_blocks(np.arange(self.count))
        )

    def are_noise(self) -> bool:
        """Whether they are as even in all directions as freshly drawn random numbers."""
        for size in (_FEW_ROWS, _MANY_ROWS):
            sample = self._unit(spread(self.count, size))
            noise_edge = (1 + (self.width / len(sample)) ** 0.5) ** 2 / self.width
            # Power iteration approaches the greatest variance from below.
            along = np.random.default_rng(0).standard_normal(len(sample), np.float32)
            for _ in range(_MOST_ITERATIONS):
                along = sample @ unit((along @ sample)[None])[0]
                if along @ along / len(sample) > 1.3 * noise_edge:
                    return False
        return True

    def _raw(self, positions: Indices) -> Table:
        rows = self._read(self._ids[positions])
        if rows.min() >= -1e6 and rows.max() <= 1e6:
            return rows
        return np.clip(np.nan_to_num(rows, copy=False), -1e6, 1e6, out=rows)

    def _unit(self, positions: Indices) -> Table:
        rows = self._raw(positions)
        rows -= self._centre
        return unit(rows)

    @cached_property
    def _basis(self) -> Table | None:
        """A wide table's leading axes, which one round of subspace iteration finds cheaply."""
        if self.width <= _WIDEST_EXACT:
            return None
        sample = self._unit(spread(self.count, _MANY_ROWS))
        start = np.random.default_rng(0).standard_normal((len(sample), _WIDEST_EXACT), np.float32)
        basis: Table = np.linalg.qr(sample.T @ (sample @ (sample.T @ start)))[0]
        return basis


def correlate(
    pairs: Iterable[tuple[Table, Table]], axes: int, dimensions: int
) -> tuple[Table, Table]:
    """Canonical correlation of blocks of paired rows: for each side, a way into a shared space.

    Only the first principal `axes` of each side are used. Each shared axis is weighted by its
    correlation, so that what only one side knows counts little.
    """
    count = 0
    sums: list[Any] = [0, 0, 0]
    for ours, theirs in pairs:
        products = ours.T @ ours, theirs.T @ theirs, ours.T @ theirs
        count, sums = count + len(ours), list(map(np.add, sums, products))
    own, other, shared = (total / count for total in sums)
    left, right = _whitening(own, axes), _whitening(other, axes)
    u, correlations, vt = np.linalg.svd(left.T @ shared @ right, full_matrices=False)
    weights = correlations[:dimensions]
    return left @ u[:, :dimensions] * weights, right @ vt[:dimensions].T * weights


def _whitening(covariance: Table, most_axes: int) -> Table:
    """The matrix that puts rows on their principal axes, each of variance 1."""
    variances, axes = np.linalg.eigh(covariance)
    variances, axes = np.abs(variances[::-1][:most_axes]), axes[:, ::-1][:, :most_axes]
    scaled: Table = axes / np.sqrt(variances + 1e-3 * variances.mean() + 1e-12)
    return scaled
