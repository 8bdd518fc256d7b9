"""How length differs between the classes, as the model assigns them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.stats import mannwhitneyu

from lexaudit.core.attack_records import Curve
from lexaudit.core.rates import Rate
from lexaudit.lexicon.sentences import count_words

_CLEAR_SHARE = 0.6
_SIGNIFICANCE = 0.01
_BINS = 5


class LengthSkew:
    def __init__(self, seen: Sequence[tuple[str, str]]) -> None:
        lengths: defaultdict[str, list[int]] = defaultdict(list)
        for text, side in seen:
            lengths[side].append(count_words(text))
        self._lengths = dict(lengths)
        self._longer_share: dict[tuple[str, str], float] = {}
        self._clear: set[tuple[str, str]] = set()
        pairs = list(combinations(sorted(lengths), 2))
        for one, other in pairs:
            test = mannwhitneyu(lengths[one], lengths[other], method="asymptotic")
            share = float(test.statistic) / (len(lengths[one]) * len(lengths[other]))
            self._longer_share |= {(one, other): share, (other, one): 1 - share}
            if max(share, 1 - share) >= _CLEAR_SHARE and test.pvalue * len(pairs) < _SIGNIFICANCE:
                self._clear.add((one, other) if share > 0.5 else (other, one))

    @property
    def exists(self) -> bool:
        return bool(self._clear)

    def clearly_longer(self, one: str, other: str) -> bool:
        return (one, other) in self._clear

    def describe(self) -> tuple[list[Curve], str]:
        if not self._longer_share:
            return [], "The model gave every row one class, so their lengths cannot be compared."
        pair = max(sorted(self._clear or self._longer_share), key=self._longer_share.__getitem__)
        long, short = pair
        note = (
            f"{'The data is skewed' if self.exists else 'The data has no clear skew'} in length: "
            f"rows that the model calls '{long}' have a median of "
            f"{np.median(self._lengths[long]):.0f} words against "
            f"{np.median(self._lengths[short]):.0f} for '{short}', and are the longer in "
            f"{self._longer_share[pair]:.0%} of pairs (50% would be no skew)."
        )
        rows = [(words, label == long) for label in pair for words in self._lengths[label]]
        return [by_length(f"Share of rows called '{long}' rather than '{short}'", rows)], note


def by_length(title: str, rows: Sequence[tuple[int, bool]]) -> Curve:
    """A rate in bins of about equal size, each placed at its median length."""
    lengths, hits = np.array(rows, dtype=int).T
    edges = np.quantile(lengths, np.linspace(0, 1, _BINS + 1)[1:-1])
    bins = np.searchsorted(edges, lengths)
    members = [bins == number for number in np.unique(bins)]
    points = tuple(
        (float(np.median(lengths[inside])), Rate.of(int(hits[inside].sum()), int(inside.sum())))
        for inside in members
    )
    return Curve(title=title, x_label="Words in the unedited text", points=points)
