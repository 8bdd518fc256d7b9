"""What the rating's network is told about one substitute in one place."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from functools import lru_cache

import numpy as np

from lexaudit.judge.rating.usage import Usage
from lexaudit.lexicon import thesaurus
from lexaudit.lexicon.inflection import lemmas
from lexaudit.lexicon.places import Place
from lexaudit.lexicon.slots import BE, HAVE, has_degree, tag_of
from lexaudit.lexicon.substitutes import Reading, Synonym, readings, synonyms
from lexaudit.lexicon.words import zipf
from lexaudit.models.decision import Floats
from lexaudit.models.helpers.masked_lm import Filling, Gap

_PARTS = ("adj", "adv", "n", "vt", "vi", "vc", "x")
_ENDINGS = ("S", "Z", "G", "D", "N", "R")
_CLASSES = ("JJ", "RB", "NN", "VB", "IN", "DT", "CC", "TO", "PR", "MD", "RP", ".")
_SAME_FORM = {"VBN": "VBD", "VBP": "VB", "IN": "XX", "CC": "XX", "DT": "XX", "TO": "XX"}
_RUNNERS_UP, _VOTERS = 10, 15
FROM_LANGUAGE_MODEL = 19
"""The last columns, which are zero until the language model has read the sentence."""


def gap_of(place: Place) -> Gap:
    """The question for the language model."""
    start, end = place.sentence
    words = [place.spelling, *(one.text.split(" ")[0] for one in synonyms(place.spelling))]
    return Gap(place.text[start:end], place.span.start - start, place.span.end - start, words)


def features(place: Place, filling: Filling | None, usage: Usage) -> Floats:
    """A row for each of `place.synonyms`, which must not be empty."""
    found, context = place.synonyms, _of_place(place)
    rows = _of_synonyms(place.spelling)[[one.number for one in found]]
    fits = np.zeros((len(found), FROM_LANGUAGE_MODEL))
    if filling and filling.suggestions:
        fits = np.array(_Fit(place.spelling, filling).of(found))
    used = [usage.features(place, one.text) for one in found]
    return np.hstack([used, rows, np.tile(context, (len(found), 1)), fits])


def offset_keys(place: Place, synonym: Synonym) -> dict[str, float]:
    """The names under which labels are remembered, each with the spread that a fit expects."""
    reading, other = synonym.reading, synonym.entry.text
    part, head = reading.sense.part, reading.lemma
    pair, substitute = f"{part}|{head}>{other}", f"{part}>{other}"
    sense = f"{part}|{head}|{reading.sense.entries[0].text}"
    before, after = place.slot.before[0], place.slot.after[0]
    class_before, class_after = tag_of(before)[:2], tag_of(after)[:2]
    return {
        pair: 0.8,
        f"{min(head, other)}~{max(head, other)}": 0.6,
        substitute: 0.7,
        sense: 0.4,
        # The neighbours tell `a short distance` from `a short visit`, which alone is brief.
        f"{before}_{sense}": 0.45,
        f"{sense}_{after}": 0.45,
        f"{before}_{substitute}": 0.45,
        f"{substitute}_{after}": 0.45,
        f"{class_before}+{sense}": 0.3,
        f"{sense}+{class_after}": 0.3,
        f"{pair}+{class_after}": 0.35,
    }


def _of_place(place: Place) -> list[float]:
    slot, inside = place.slot, place.span != place.phrase
    phrase = readings(place.phrase.text.lower()) if inside else ()
    return [
        *_one_of(tag_of(slot.before[0])[:2], _CLASSES),
        *_one_of(tag_of(slot.after[0])[:2], _CLASSES),
        *(slot.is_graded, slot.is_negated, slot.precedes_noun, slot.is_predicate),
        *(slot.governor in BE, slot.governor in HAVE, place.article is not None),
        *(slot.before[0] == "the", slot.before[0] == ",", slot.after[0] == ","),
        *(slot.after[0] == "of", slot.after[0] == "that", slot.after[0] == "by"),
        *(inside, max((one.sense.share for one in phrase), default=0.0)),
    ]


@lru_cache(maxsize=4000)
def _of_synonyms(phrase: str) -> Floats:
    """What holds of each synonym in any sentence."""
    found, usual = synonyms(phrase), _form(tag_of(phrase.split(" ")[0]))
    senses = readings(phrase)
    shares: defaultdict[tuple[str, str], float] = defaultdict(float)
    for one in found:
        shares[one.text, one.reading.tag] += one.reading.sense.share
    rows = []
    for one in found:
        reading, entry = one.reading, one.entry
        own_senses = thesaurus.senses(entry.text)
        returns = [
            back for sense in own_senses for back in sense.entries if back.text == reading.lemma
        ]
        rows.append(
            [
                *_one_of(reading.sense.part, _PARTS),
                *_one_of(reading.tag[2:], _ENDINGS),
                *(entry.safe, entry.after_verb_only, one.rank == 0, math.log1p(one.rank) / 2),
                *(math.log(len(reading.sense.entries)) / 2, reading.sense.share),
                *(min(shares[one.text, reading.tag], 1), math.log(len(senses))),
                *(len({sense.tag[:2] for sense in senses}) > 1, usual == _form(reading.tag)),
                *(usual[:2] == _form(reading.tag)[:2], " " in phrase, zipf(phrase) / 2 - 2),
                *(zipf(one.text) / 2 - 2, one.text.count(" ") / 2, " " in one.text),
                *("-" in one.text, has_degree(one.text), bool(returns)),
                *(any(back.safe for back in returns), any(back.drop_in for back in returns)),
                *(entry.drop_in, any(other.drop_in for other in reading.sense.entries)),
                *(bool(own_senses), max((sense.share for sense in own_senses), default=0.0)),
            ]
        )
    return np.array(rows, dtype=np.float32)


class _Fit:
    """The language model's opinion of one gap."""

    def __init__(self, original: str, filling: Filling) -> None:
        logs = self._logs = filling.log_probabilities
        others = [word for word in filling.suggestions if word != original]
        self._original = original
        self._base = logs[others[:_RUNNERS_UP][-1]] if others else -12.0
        votes: defaultdict[str, float] = defaultdict(float)
        for word in others:
            votes[_form(tag_of(word))] += math.exp(logs[word] / 2)
        self._forms = Counter({form: vote / sum(votes.values()) for form, vote in votes.items()})
        self._ranks = {word: rank for rank, word in enumerate(others)}
        self._top = self._lift(others[0]) if others else 0.0
        # A runner-up votes for its dictionary forms, and the nearer the top the more.
        self._heads = {
            head: 1 / (rank + 2)
            for rank, word in reversed(list(enumerate(others[:_VOTERS])))
            for head in (word, *(lemma for lemma, _ in lemmas(word)))
        }

    def of(self, found: Sequence[Synonym]) -> list[list[float]]:
        # A phrase has no probability of its own, but the other words of its sense do.
        by_sense: defaultdict[int, list[float]] = defaultdict(list)
        for one in synonyms(self._original):
            if one.text in self._logs:
                by_sense[one.reading.number].append(self._lift(one.text) - (zipf(one.text) - 4) / 4)
        best = {sense: sorted(lifts)[-3:] for sense, lifts in by_sense.items()}
        means = {sense: sum(lifts) / len(lifts) for sense, lifts in best.items()}
        leader = max(means.values(), default=0.0)
        rows = []
        backing = {
            reading.number: self._votes(reading, {entry.text for entry in reading.sense.entries})
            for reading in {one.reading.number: one.reading for one in found}.values()
        }
        for one in found:
            sense, first = one.reading.number, one.text.split(" ")[0]
            rows.append(
                [
                    *(1.0, self._base / 5 + 2, self._original in self._logs),
                    max(self._logs.get(self._original, 0.0), -5.0) / 2,
                    *(self._forms[_form(one.reading.tag)], self._part_share(one.reading)),
                    *(one.text in self._logs, self._lift(one.text)),
                    *(first in self._logs, self._lift(first)),
                    *(sense in best, best.get(sense, [0.0])[-1], means.get(sense, 0.0)),
                    means.get(sense, leader) - leader,
                    *(1 / (self._ranks.get(one.text, math.inf) + 1), self._top),
                    *(backing[sense], max(backing.values()) - backing[sense]),
                    self._votes(one.reading, _neighbours(one.entry.text)),
                ]
            )
        return rows

    def _lift(self, word: str) -> float:
        return (self._logs.get(word, self._base) - self._base) / 4

    def _votes(self, reading: Reading, heads: Set[str]) -> float:
        """The word's own other forms are no evidence."""
        return math.fsum(
            self._heads[head] for head in (self._heads.keys() & heads) - {reading.lemma}
        )

    def _part_share(self, reading: Reading) -> float:
        return sum(share for form, share in self._forms.items() if form[:2] == reading.tag[:2])


@lru_cache(maxsize=20_000)
def _neighbours(head: str) -> frozenset[str]:
    """If the runners-up are a substitute's own synonyms, it has the sense that is meant."""
    return frozenset(entry.text for sense in thesaurus.senses(head) for entry in sense.entries)


def _form(tag: str) -> str:
    return _SAME_FORM.get(tag, tag)


def _one_of(value: str, choices: Sequence[str]) -> list[bool]:
    return [value == choice for choice in choices]
