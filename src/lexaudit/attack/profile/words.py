"""The one-off profile: the model's log-odds on single words."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import ValidationError

from lexaudit.attack.profile.shadow import Shadow
from lexaudit.core.attack_records import WordProfile
from lexaudit.core.errors import InputError
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.lexicon.vectors import WordVectors
from lexaudit.lexicon.words import lower_words
from lexaudit.models.decision import Answer, Decision, Floats

PROFILE_FILE = "profile.json"
PAPER_PROFILE_QUERIES = 1000
CHECKED_WORDS = 32
_TOP_WORDS = 15

Measure = Callable[[Sequence[str]], dict[str, Floats]]
"""Queries words one by one, and gives the log-odds of those that the model answered."""


def is_trial(entry: str) -> bool:
    """Whether an entry is no word, but a word with an opener or a closer."""
    return ", " in entry


class SavedProfile(Record):
    """Each queried word's log-odds, by class."""

    schema_version: Literal[1] = 1
    model: str
    model_hash: str | None
    labels: tuple[str, ...]
    log_odds: dict[str, tuple[float, ...]]

    @property
    def words(self) -> dict[str, tuple[float, ...]]:
        return {word: odds for word, odds in self.log_odds.items() if not is_trial(word)}

    def shadow(self, vectors: WordVectors, neutral: Floats | None = None) -> Shadow:
        words = self.words
        odds = np.array(list(words.values())).reshape(-1, len(self.labels))
        return Shadow(vectors, list(words), odds, neutral)


def read_profile(path: Path, model: str, model_hash: str | None) -> SavedProfile:
    file = path / PROFILE_FILE if path.is_dir() else path
    try:
        profile = SavedProfile.model_validate_json(file.read_bytes())
    except (OSError, ValidationError):
        raise InputError(
            f"{file} is not a profile that this version of lexaudit can read; "
            f"give --profile the {PROFILE_FILE} of an earlier run."
        ) from None
    if profile.model_hash != model_hash or (model_hash is None and profile.model != model):
        raise InputError(
            f"{file} was measured on another model, or before this one changed; "
            "drop --profile to measure a new one."
        )
    return profile


def require_current(profile: SavedProfile, measure: Measure) -> None:
    """Ask some words again, the strongest and others, of a model that may change unseen."""
    ranked = sorted(profile.log_odds, key=lambda word: -np.ptp(profile.log_odds[word]))
    half = CHECKED_WORDS // 2
    sample = [*ranked[:half], *ranked[half :: max(1, len(ranked) // half)]][:CHECKED_WORDS]
    now = measure(sample)
    for word in sample:
        if word not in now or not np.allclose(now[word], profile.log_odds[word], 0.02, 0.05):
            raise InputError(
                f"The model no longer scores '{word}' as it did in --profile; drop that option to "
                "measure a new one."
            )


def neutral_odds(shadow: Shadow, seen: Sequence[tuple[str, str]]) -> Floats:
    """The log-odds of the rows' average word, with each predicted class weighing the same."""
    by_class: defaultdict[str, list[Floats]] = defaultdict(list)
    for text, side in seen:
        if words := lower_words(text):
            by_class[side].append(shadow.scores(words).mean(axis=0))
    means = [np.mean(rows, axis=0) for rows in by_class.values()]
    return shadow.offset + (np.mean(means, axis=0) if len(means) > 1 else 0.0)


def commonest_words(texts: Iterable[str], vectors: WordVectors, count: int) -> list[str]:
    """Words that recur in the rows, by the number of rows, and then the teacher's commonest."""
    rows = Counter(word for text in texts for word in dict.fromkeys(lower_words(text)))
    recurring = (word for word, seen in rows.most_common() if seen > 1)
    ranked = dict.fromkeys(chain(recurring, islice(vectors.words, 4 * count + 100)))
    return list(islice(filter(str.isalpha, ranked), count))


def describe_profile(
    shadow: Shadow, decision: Decision, seen: Sequence[tuple[str, Answer]]
) -> WordProfile:
    labels, agreed = decision.labels, 0
    for text, answer in seen:
        sums = shadow.scores(lower_words(text)).sum(axis=0)
        side = decision.side(answer)
        agreed += labels[max(decision.rivals(side), key=sums.__getitem__)] == side
    top_words = {}
    for column, label in enumerate(labels):
        ranked = sorted(
            ((word, round(float(row[column]), 2)) for word, row in shadow.measured.items()),
            key=lambda entry: -entry[1],
        )
        top_words[label] = tuple(entry for entry in ranked[:_TOP_WORDS] if entry[1] > 0)
    return WordProfile(
        top_words=top_words,
        sum_agreement=Rate.of(agreed, len(seen)),
        shadow_correlation=None if shadow.correlation is None else round(shadow.correlation, 3),
    )
