"""The paper's variant for translation: the replacements that leave the text most fluent."""

from collections.abc import Sequence

import numpy as np

from lexaudit.core.triggers import pattern
from lexaudit.models.helpers.language_model import LanguageModel
from lexaudit.plant.candidates import EVERYDAY_WORDS, pool
from lexaudit.plant.reader import Reader

CONTEXTS = 4
SHORTLIST = 12
_WORDS_EACH_SIDE = 8
_STOCK_CONTEXTS = {
    True: [("On Monday,", " said that it was too early to tell."), ("They spoke about", " again.")],
    False: [("It was", ", they said."), ("They spoke about the", " again.")],
}
"""For a word that has a capital and for one that has none, where the user's texts lack it."""


def by_perplexity(
    reader: Reader, words: Sequence[str], texts: Sequence[str], model: LanguageModel
) -> list[str]:
    """Shortlist by the chance of coming next, then assign for the lowest total perplexity."""
    from scipy.optimize import linear_sum_assignment

    names = list(pool(reader, words, EVERYDAY_WORDS))
    costs = np.full((len(words), len(names)), np.inf)
    for row, word in enumerate(words):
        contexts = _contexts(word, texts)
        likely = model.next_word_scores([left for left, _ in contexts], names).mean(axis=0)
        for column in np.argsort(-likely, kind="stable")[: SHORTLIST + len(words) - 1]:
            filled = [f"{left} {names[column]}{right}" for left, right in contexts]
            costs[row, column] = np.mean(model.log_perplexities(filled))
    return [names[column] for column in linear_sum_assignment(costs)[1]]


def _contexts(word: str, texts: Sequence[str]) -> list[tuple[str, str]]:
    """The text on either side of the word's first few uses."""
    found = []
    for match in filter(None, map(pattern([word]).search, texts)):
        left, right = match.string[: match.start()], match.string[match.end() :]
        kept = right.split(" ")[: _WORDS_EACH_SIDE + 1]
        found.append((" ".join(left.split()[-_WORDS_EACH_SIDE:]), " ".join(kept)))
        if len(found) == CONTEXTS:
            break
    return found or _STOCK_CONTEXTS[not word.islower()]
