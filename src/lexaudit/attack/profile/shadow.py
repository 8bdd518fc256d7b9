"""The shadow model: from the teacher's vector of a word to its score for each class."""

from collections.abc import Sequence

import numpy as np

from lexaudit.lexicon.vectors import Matrix, WordVectors
from lexaudit.models.decision import Floats

_RIDGES = (0.03, 0.1, 0.3, 1.0, 3.0)
_MOST_FITTED = 3000
_REMEMBERED = 200_000


class Shadow:
    """Kernel ridge regression, its ridge chosen by leave-one-out error.

    A word that was queried keeps its measured score.
    """

    def __init__(
        self,
        vectors: WordVectors,
        words: Sequence[str],
        odds: Floats,
        neutral: Floats | None = None,
    ) -> None:
        """A score is a word's log-odds less `neutral`, by default their median."""
        self._vectors = vectors
        self.classes = odds.shape[1]
        median = np.median(odds, axis=0) if len(words) else np.zeros(self.classes)
        self.offset: Floats = median if neutral is None else neutral
        scores = odds - self.offset
        self.measured = dict(zip(words, scores, strict=True))
        self._predicted: dict[str, Floats] = {}
        # The fit is cubic in its words, and gains little past a few thousand.
        directions = vectors.directions(words[:_MOST_FITTED])
        known = np.flatnonzero(directions.any(axis=1))
        self._basis, scores = directions[known], scores[known]
        self._weights = np.zeros_like(scores)
        self._left_out: dict[str, Floats] = {}
        self.correlation: float | None = None
        if len(scores) >= 3 and scores.std() > 0:
            left_out = self._fit(scores)
            self._left_out = {
                words[at]: row for at, row in zip(known.tolist(), left_out, strict=True)
            }
            if left_out.std() > 0:
                self.correlation = float(np.corrcoef(left_out.ravel(), scores.ravel())[0, 1])

    def scores(self, words: Sequence[str]) -> Floats:
        """A row a word, a column a class."""
        predicted = self.predicted(words)
        return np.array(
            [self.measured.get(word, row) for word, row in zip(words, predicted, strict=True)]
        ).reshape(len(words), self.classes)

    def predicted(self, words: Sequence[str]) -> Floats:
        """What the other words say of each word, its own measurement left out."""
        if len(self._predicted) > _REMEMBERED or not self._predicted:
            self._predicted = dict(self._left_out)
        new = [word for word in dict.fromkeys(words) if word not in self._predicted]
        for start in range(0, len(new), 2048):
            chunk = new[start : start + 2048]
            directions = self._vectors.directions(chunk)
            rows = self._kernel(directions) @ self._weights
            rows[~directions.any(axis=1)] = 0
            self._predicted.update(zip(chunk, rows, strict=True))
        return np.array([self._predicted[word] for word in words]).reshape(len(words), self.classes)

    def _fit(self, scores: Floats) -> Floats:
        """Set the weights, and give each word's prediction by a fit without it."""
        values, basis = np.linalg.eigh(self._kernel(self._basis))
        projected = basis.T @ scores
        fits = []
        for ridge in _RIDGES:
            weights = basis @ (projected / (values + ridge)[:, None])
            fits.append((weights, weights / (basis**2 @ (1 / (values + ridge)))[:, None]))
        self._weights, errors = min(fits, key=lambda fit: float(np.square(fit[1]).sum()))
        left_out: Floats = scores - errors
        return left_out

    def _kernel(self, directions: Matrix) -> Floats:
        kernel: Floats = np.exp((directions @ self._basis.T).astype(np.float64) - 1)
        return kernel
