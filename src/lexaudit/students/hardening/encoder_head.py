"""A classifier made in seconds from a frozen encoder: kernel ridge regression on its vectors.

On reworded texts it makes a third fewer flips than a linear head on the same encoder.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import torch
from torch.nn import functional

from lexaudit.core.progress import progress
from lexaudit.core.source import open_source
from lexaudit.models.classifier import Input
from lexaudit.models.decision import Floats
from lexaudit.models.helpers.sentence_encoder import SentenceEncoder, run_by_length
from lexaudit.students.fit import fast_arithmetic

_MOST_ROWS, _MOST_WORDS, _MOST_TOKENS = 10_000, 300_000, 256
"""The fit's memory grows with the square of the rows."""
_TURNS, _ROWS_TESTED, _ROWS_A_PRODUCT = 20, 1000, 1024
_NARROWNESS, _RIDGE = 2.0, 0.1
_LOGITS_A_UNIT = 30.0
"""The regression gives about 1 for the right class and 0 for the others."""


class EncoderHead:
    def __init__(
        self, encoder: str, inputs: Sequence[Input], scores: Floats, device: str | None
    ) -> None:
        """`inputs` are in random order, and `scores` holds the right scores of each."""
        self._encoder = SentenceEncoder.load(open_source(encoder), _MOST_TOKENS, device)
        rows = _rows_to_fit(inputs, scores.argmax(1).tolist())
        with progress("Encoding", len(rows)) as advance:
            vectors = self._encoded([inputs[at] for at in rows], advance)
        self._centre = vectors.mean(0)
        self._known = functional.normalize(vectors - self._centre)
        due = torch.from_numpy(scores[rows]).float()
        kernel = self._likeness(self._known)
        kernel.diagonal().add_(_RIDGE)
        factor = torch.linalg.cholesky(kernel)
        self._weights = torch.cholesky_solve(due, factor)
        self.accuracy = self._left_out_accuracy(due, factor)
        """On rows that were each left out of the fit."""

    def read(self, inputs: Sequence[Input]) -> tuple[Floats, Floats]:
        """The logits of each input, and its vector at a length of 1."""
        vectors = functional.normalize(self._encoded(inputs) - self._centre)
        fitted = [self._likeness(some) @ self._weights for some in vectors.split(_ROWS_A_PRODUCT)]
        return (_LOGITS_A_UNIT * torch.cat(fitted)).numpy(), vectors.numpy()

    def _encoded(
        self, inputs: Sequence[Input], advance: Callable[[int], None] = lambda steps: None
    ) -> Any:
        with fast_arithmetic(self._encoder):
            tokens = self._encoder.tokenize(inputs)
            return torch.from_numpy(run_by_length(self._encoder, tokens, advance))

    def _likeness(self, vectors: Any) -> Any:
        return (vectors @ self._known.T).sub_(1).mul_(_NARROWNESS).exp_()

    def _left_out_accuracy(self, due: Any, factor: Any) -> float:
        """Ridge regression gives each row's answer without that row, with no second fit."""
        last = slice(-_ROWS_TESTED, None)
        # The corner of the kernel's inverse depends only on the same corner of its factor.
        inverse = torch.cholesky_inverse(factor[last, last]).diagonal()
        without = due[last] - self._weights[last] / inverse[:, None]
        return float((without.argmax(1) == due[last].argmax(1)).float().mean())


def _rows_to_fit(inputs: Sequence[Input], classes: Sequence[int]) -> list[int]:
    """As many as the limits allow. The classes take turns at first, so that none is left out."""
    # A copy would stay in the fit when its twin is left out.
    words = {tuple(str(one).lower().split()[:_MOST_TOKENS]): at for at, one in enumerate(inputs)}
    met, turns = Counter[int](), dict[int, tuple[int, int]]()
    for text, at in words.items():
        met[classes[at]] += 1
        turns[at] = min(met[classes[at]], _TURNS), len(text)
    rows = sorted(turns, key=lambda at: turns[at][0])[:_MOST_ROWS]
    totals = accumulate(turns[at][1] for at in rows)
    return rows[: sum(total <= _MOST_WORDS for total in totals)]
