"""Whether a model's answers follow the truth better than chance would."""

from collections import Counter
from collections.abc import Sequence

Pairs = list[tuple[str | bool, str | bool]]
"""Each row's truth and answer."""

_ONE_SIDED_95 = 1.645


def beats_chance(decisions: Sequence[Pairs], clearly: bool) -> bool:
    """Against the same answers dealt to the rows at random. One class alone proves nothing."""
    leads = [_lead(pairs) for pairs in decisions if len({truth for truth, _ in pairs}) > 1]
    # Flags go together, so their spreads are added as if they always did.
    lead, spread = (sum(one[at] for one in leads) for at in (0, 1))
    return not leads or lead > 1e-9 + clearly * _ONE_SIDED_95 * spread


def _lead(pairs: Pairs) -> tuple[float, float]:
    """How many more answers are right than chance gives, and chance's standard deviation."""
    truths, answers = Counter(pair[0] for pair in pairs), Counter(pair[1] for pair in pairs)
    rows, both = len(pairs), [(truths[label], answers[label]) for label in truths]
    expected = sum(truth * answer for truth, answer in both) / rows
    mixed = sum(truth * answer * (truth + answer) for truth, answer in both) / rows
    variance = max(expected * (rows + expected) - mixed, 0) / (rows - 1)
    return sum(truth == answer for truth, answer in pairs) - expected, variance**0.5
