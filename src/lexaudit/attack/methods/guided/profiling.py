"""Choosing the profile's words for the guided search.

A measured score foretells an edit's effect much better than the shadow's guess, so most of the
profile goes to the words that the search is likeliest to take out or put in.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lexaudit.attack.methods.context import SearchContext
from lexaudit.attack.methods.contract import MOST_WORDS
from lexaudit.attack.methods.guided.margins import Margins, unsquash
from lexaudit.attack.methods.guided.phrase_trials import Frame, trial_texts
from lexaudit.attack.profile.shadow import Shadow
from lexaudit.attack.profile.words import PAPER_PROFILE_QUERIES, Measure, commonest_words
from lexaudit.judge.rating.rater import Rater
from lexaudit.lexicon.places import editable_places
from lexaudit.lexicon.rewording.framing import frames
from lexaudit.lexicon.text_kinds import TextKind
from lexaudit.lexicon.vectors import WordVectors
from lexaudit.lexicon.words import find_words
from lexaudit.models.decision import Floats

_QUERIES_A_ROW = 10
_FEWEST_QUERIES, _MOST_USEFUL_A_ROW = 200, 100
_MOST_WORDS_READ = 100_000
_MOST_ROW_WORDS = 4000
_ROWS_FRAMED = 50
# Shares of the profile: for common words, spent by the end of the second round, and for frames,
# alone and on trial.
_COMMON, _ROW_WORDS, _FRAMES, _TRIALS = 0.1, 0.35, 0.2, 0.08
# An allowance for what the shadow gets wrong, which is what a query would find out.
_DOUBT = 0.3


@dataclass
class RowWord:
    """A word of the user's rows that the thesaurus can replace."""

    substitutes: dict[str, float]
    """With their chances where the word first stands."""
    uses: Floats
    """By the class of the rows that hold it. A short row counts for more."""


def default_size(rows: int) -> int:
    fewest = min(_FEWEST_QUERIES, _MOST_USEFUL_A_ROW * rows)
    return min(max(_QUERIES_A_ROW * rows, fewest), PAPER_PROFILE_QUERIES)


def scaled_shadow(
    vectors: WordVectors, odds: Mapping[str, Sequence[float] | Floats], classes: int
) -> Shadow:
    """A shadow whose scores have the same spread, whatever the model."""
    table = np.array(list(odds.values()), dtype=float).reshape(len(odds), classes)
    if len(odds):
        table = unsquash(table, float(np.abs(table).max()))
        table /= max(float(table.std(axis=0).mean()), 1e-9)
    return Shadow(vectors, list(odds), table)


def measure_profile(context: SearchContext, measure: Measure, count: int) -> dict[str, Floats]:
    """In rounds: common words and frames, the rows' most decisive words, then their synonyms.

    Last, the frames are tried on the strongest words found.
    """
    vectors = context.toolkit.vectors()
    rater = Rater([text for text, _ in context.seen], context.toolkit.language_model, None)
    row_words = _row_words(context, rater) if count else {}
    asked = commonest_words((text for text, _ in context.seen), vectors, int(_COMMON * count))
    frames = _frames(context, rater.kind_of_text)
    phrases = dict.fromkeys(phrase for _, phrase in frames if phrase not in asked)
    asked += list(phrases)[: int(_FRAMES * count)]
    odds = measure(asked)
    trials = len(_trials(context, frames, odds)[: int(_TRIALS * count)])
    rounds = ((_own_values, _ROW_WORDS), (_synonym_values, 0.65), (_synonym_values, 1))
    for value_of, share in rounds:
        values = value_of(scaled_shadow(vectors, odds, len(context.decision.labels)), row_words)
        for word in asked:
            del values[word]
        room = min(int(share * count), count - trials) - len(asked)
        chosen = [word for word, _ in values.most_common(max(room, 0))]
        asked += chosen
        odds |= measure(chosen)
    return odds | measure(_trials(context, frames, odds)[:trials])


def _trials(
    context: SearchContext, frames: Sequence[Frame], odds: Mapping[str, Floats]
) -> list[str]:
    """None for bare labels, which do not tell a strong word from a weak one."""
    labels, answers = context.decision.labels, [answer for _, answer in context.seen]
    if not frames or not Margins(context.decision, answers).visible:
        return []
    classes = sorted({context.decision.direction(answer)[0] for answer in answers})
    return trial_texts(frames, scaled_shadow(context.toolkit.vectors(), odds, len(labels)), classes)


def _frames(context: SearchContext, kind: TextKind) -> list[Frame]:
    """The openers and closers that suit the first rows, the commonest first."""
    found = Counter(
        (edit.kind, edit.phrase)
        for text, _ in context.seen[:_ROWS_FRAMED]
        for edit in frames(text, find_words(text), kind)
    )
    return [frame for frame, _ in found.most_common()]


def _row_words(context: SearchContext, rater: Rater) -> dict[str, RowWord]:
    found: dict[str, RowWord] = {}
    read = 0
    for text, answer in context.seen:
        words = find_words(text)[:MOST_WORDS]
        if (read := read + len(words)) > _MOST_WORDS_READ:
            break
        own_class, _ = context.decision.direction(answer)
        for place in editable_places(text, words):
            if place.spelling not in found:
                if not place.synonyms:
                    continue
                found[place.spelling] = RowWord(
                    rater.substitutes(place), np.zeros(len(context.decision.labels))
                )
            weight = (1 + place.slot.precedes_noun + 2 * place.slot.is_predicate) ** 0.5
            found[place.spelling].uses[own_class] += weight / len(words) ** 0.5
    return dict(sorted(found.items(), key=lambda item: -item[1].uses.sum())[:_MOST_ROW_WORDS])


def _own_values(shadow: Shadow, words: Mapping[str, RowWord]) -> Counter[str]:
    """A word matters where it supports the class of the rows that hold it."""
    return Counter(
        {
            word: float(one.uses @ np.maximum(scores + _DOUBT, 0.05))
            * max(one.substitutes.values())
            for (word, one), scores in zip(words.items(), shadow.scores(list(words)), strict=True)
        }
    )


def _synonym_values(shadow: Shadow, words: Mapping[str, RowWord]) -> Counter[str]:
    values: dict[str, float] = {}
    shadow.predicted([other for one in words.values() for other in one.substitutes])
    for one, own in zip(words.values(), shadow.scores(list(words)), strict=True):
        drops = np.maximum(own - shadow.scores(list(one.substitutes)) + _DOUBT, 0)
        hoped = drops @ (one.uses * np.exp(0.3 * own))
        for (other, chance), gain in zip(one.substitutes.items(), hoped, strict=True):
            values[other] = values.get(other, 0.0) + gain * chance**2
    return Counter(values)
