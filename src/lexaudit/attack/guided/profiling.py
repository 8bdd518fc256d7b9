"""Choosing the profile's words for the guided search.

A measured score foretells an edit's effect much better than the shadow's guess, so most of the
profile goes to the words that the search is likeliest to take out or put in.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from lexaudit.attack.guided.candidates import usable_synonyms
from lexaudit.attack.guided.editable import is_replaceable
from lexaudit.attack.guided.scale import unsquash
from lexaudit.attack.profile import PAPER_PROFILE_QUERIES, Measure, commonest_words, lower_words
from lexaudit.attack.scores import Floats
from lexaudit.attack.setting import Setting
from lexaudit.attack.shadow import Shadow
from lexaudit.lexicon.parts_of_speech import usual_tag
from lexaudit.lexicon.vectors import WordVectors

_QUERIES_A_ROW = 10
_FEWEST_QUERIES = 200
_MOST_ROW_WORDS = 4000


def default_size(rows: int) -> int:
    return min(max(_QUERIES_A_ROW * rows, _FEWEST_QUERIES), PAPER_PROFILE_QUERIES)


def even_shadow(
    vectors: WordVectors, odds: Mapping[str, Sequence[float] | Floats], classes: int
) -> Shadow:
    """A shadow whose scores have the same spread, whatever the model."""
    table = np.array(list(odds.values()), dtype=float).reshape(len(odds), classes)
    if len(odds):
        table = unsquash(table, float(np.abs(table).max()))
        table /= max(float(table.std(axis=0).mean()), 1e-9)
    return Shadow(vectors, list(odds), table)


def measure_profile(
    setting: Setting, vectors: WordVectors, measure: Measure, count: int
) -> dict[str, Floats]:
    """In rounds: common words, the rows' most telling words, then those words' synonyms."""
    labels = setting.labels
    uses: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(len(labels)))
    for text, answer in setting.seen:
        words = lower_words(text)
        for word in dict.fromkeys(words):
            uses[word][labels.index(answer.label)] += len(words) ** -0.5
    by_use = sorted(uses, key=lambda word: -uses[word].sum())[:_MOST_ROW_WORDS]
    row_words = [word for word in by_use if is_replaceable(word) and usable_synonyms(word)]
    asked = commonest_words((text for text, _ in setting.seen), vectors, count // 5)
    odds = measure(asked)
    for value_of, share in ((_row_word_values, 0.45), (_synonym_values, 0.7), (_synonym_values, 1)):
        values = value_of(even_shadow(vectors, odds, len(labels)), row_words, uses)
        for word in asked:
            del values[word]
        chosen = [word for word, _ in values.most_common(int(share * count) - len(asked))]
        asked += chosen
        odds |= measure(chosen)
    return odds


def _row_word_values(
    shadow: Shadow, words: Sequence[str], uses: Mapping[str, Floats]
) -> Counter[str]:
    """A word matters where it supports the class of the rows that hold it."""
    return Counter(
        {
            word: float(uses[word] @ np.maximum(scores + 0.5, 0.05)) * _describing(word)
            for word, scores in zip(words, shadow.scores(words), strict=True)
        }
    )


def _synonym_values(
    shadow: Shadow, words: Sequence[str], uses: Mapping[str, Floats]
) -> Counter[str]:
    values: dict[str, float] = defaultdict(float)
    shadow.predicted([one.word for word in words for one in usable_synonyms(word)])
    for word, own in zip(words, shadow.scores(words), strict=True):
        closeness = {
            one.word: one.closeness * (1 + one.same_sense)
            for one in sorted(usable_synonyms(word), key=lambda one: one.closeness)
        }
        # The allowance is for what the shadow gets wrong, which is what a query would find out.
        hoped = np.maximum(own - shadow.scores(list(closeness)) + 0.5, 0) @ uses[word]
        for (other, close), gain in zip(closeness.items(), hoped, strict=True):
            values[other] += gain * close * _describing(word) / len(closeness) ** 0.3
    return Counter(values)


def _describing(word: str) -> float:
    return 2.0 if usual_tag(word).startswith(("JJ", "RB")) else 1.0
