"""Which pieces of a row are likely to carry its class, from answers that are already paid for."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log

import numpy as np

from lexaudit.attack.methods.pieces import Piece, find_pieces
from lexaudit.models.decision import Floats

_MOST_ROWS, _CHARACTERS_READ = 5000, 2000
_LONG_WORD = 6
_SMOOTHING = 2.0


class Salience:
    """Long, rare words count most, and those that the model's answers tie to the row's class."""

    def __init__(self, seen: Sequence[tuple[str, str]]) -> None:
        self._rows: Counter[str] = Counter()
        self._rows_with: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for text, side in seen[:_MOST_ROWS]:
            self._rows[side] += 1
            pieces = find_pieces(text[:_CHARACTERS_READ], (0, _CHARACTERS_READ))
            for feature in {piece.feature for piece in pieces}:
                self._rows_with[feature][side] += 1

    def of(self, pieces: Sequence[Piece], label: str) -> Floats:
        """Positive weights, of no fixed scale."""
        return np.array([self._weight(piece, label) for piece in pieces])

    def _weight(self, piece: Piece, label: str) -> float:
        rows, counts = self._rows.total(), self._rows_with.get(piece.feature, Counter())
        # The row itself is no evidence.
        same, every = max(counts[label] - 1, 0), max(counts.total() - 1, 0)
        usual = (self._rows[label] + 1) / (rows + 2)
        share = (same + _SMOOTHING * usual) / (every + _SMOOTHING)
        leaning = (share / (1 - share) * (1 - usual) / usual) ** 0.5
        rarity = log((rows + 2) / (every + 1))
        first, last = piece.word
        length = min(last - first, _LONG_WORD) if piece.end - piece.start > 1 else _LONG_WORD
        # A word that is broken once has less left to lose.
        repeat = 0.5 if piece.start > first and piece.end - piece.start > 1 else 1.0
        return float(leaning * rarity * length * repeat)
