"""Bringing two embedding tables into one space."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lexaudit.tokenizer.embeddings import Table

Indices = NDArray[np.intp]
RowReader = Callable[[Indices], Table]

_SAMPLE_VALUES = 2**23
_BLOCK_VALUES = 2**23
_WIDEST_EXACT = 1024


def unit(rows: Table) -> Table:
    """Scale each row to length 1, in place."""
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + 1e-12
    return rows


def spread(count: int, most: int) -> Indices:
    """Up to `most` evenly spaced positions out of `count`."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)


@dataclass(frozen=True)
class Whitened:
    rows: Table
    trained: bool
    """False where the rows are as even in all directions as freshly drawn noise."""


def whiten(read: RowReader, ids: Indices, width: int, most_dimensions: int) -> Whitened:
    """These rows on their principal axes, each of variance 1. The table is never held whole."""
    sample = _finite(read(ids[spread(len(ids), max(8000, _SAMPLE_VALUES // width))]))
    centre = np.median(sample[::8], axis=0)
    sample -= centre
    variances, axes = _principal_axes(unit(sample), most_dimensions)
    noise_edge = (1 + (width / len(sample)) ** 0.5) ** 2 / width
    axes = axes / np.sqrt(np.abs(variances) + 1e-3 * np.abs(variances).mean() + 1e-12)
    del sample
    rows = np.empty((len(ids), axes.shape[1]), np.float32)
    step = max(1, _BLOCK_VALUES // width)
    for start in range(0, len(ids), step):
        rows[start : start + step] = unit(_finite(read(ids[start : start + step])) - centre) @ axes
    return Whitened(rows, bool(variances[0] > 1.3 * noise_edge))


def correlate(ours: Table, theirs: Table, dimensions: int) -> tuple[Table, Table]:
    """Canonical correlation of paired rows: a projection for each side into a shared space.

    Each axis is weighted by its correlation, so that what only one side knows counts little.
    """
    left, right = _decorrelator(ours), _decorrelator(theirs)
    u, correlations, vt = np.linalg.svd(
        left.T @ (ours.T @ theirs / len(ours)) @ right, full_matrices=False
    )
    weights = correlations[:dimensions]
    return left @ u[:, :dimensions] * weights, right @ vt[:dimensions].T * weights


def _finite(rows: Table) -> Table:
    return np.clip(np.nan_to_num(rows, copy=False), -1e6, 1e6, out=rows)


def _principal_axes(sample: Table, count: int) -> tuple[Table, Table]:
    if sample.shape[1] <= _WIDEST_EXACT:
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        return variances[::-1][:count], axes[:, ::-1][:, :count]
    # One round of subspace iteration finds the leading axes of a wide table at a tenth of the cost.
    start = np.random.default_rng(0).standard_normal((len(sample), _WIDEST_EXACT), np.float32)
    basis = np.linalg.qr(sample.T @ (sample @ (sample.T @ start)))[0]
    variances, axes = _principal_axes(sample @ basis, count)
    return variances, basis @ axes


def _decorrelator(rows: Table) -> Table:
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    scaled: Table = axes / np.sqrt(np.abs(variances) + 1e-3 * variances.mean() + 1e-12)
    return scaled
