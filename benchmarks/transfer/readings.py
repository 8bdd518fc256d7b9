"""Ways to read the word-score attack where the paper's text leaves room, and how well each fits.

They are tried on the rows that each student held out of its training file. The other tables use
the test files, so the choice among readings is not tuned to the rows that are reported.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

import numpy as np
from scipy.special import logit

from benchmarks.common import prepared
from benchmarks.students import GLOVE, STUDENTS, rows
from benchmarks.transfer.lab import Lab, table
from benchmarks.transfer.words import POLITICS
from lexaudit.attack.profile.shadow import Shadow
from lexaudit.attack.profile.words import PAPER_PROFILE_QUERIES, commonest_words
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.lexicon.parts_of_speech import part_of_speech
from lexaudit.lexicon.vectors import load_vectors
from lexaudit.lexicon.words import find_words
from lexaudit.models.classifier import Classifier

NEIGHBOURS, MOST_ROWS = 20, 200
VICTIMS = ("imdb", "news", *POLITICS)
PAPER = {
    "IMDB": 0.95,
    "Fake news": 0.80,
    "6 classes": 0.75,
    "20 classes": 0.41,
    "Replaced, computing": 0.09,
    "Replaced, others": 0.30,
}


@dataclass(frozen=True)
class Reading:
    by_probability: bool = False
    """A word's score is the student's probability, not its log-odds less their median."""
    only_to_targets_words: bool = False
    """A replacement has to score higher for the target than for any other class."""
    only_from_own_words: bool = False
    """A replaced word has to score higher for the text's class than for any other."""
    grammar_last: bool = False
    """The best neighbour is chosen first, and given up if it is another part of speech."""
    by_gain: bool = False
    """Words go in order of what their replacement gains, not of their score for the class."""
    of_whole_text: bool = False
    """The threshold is a share of all the text's words, not of those that the student reads."""


READINGS = {
    "Any better neighbour": Reading(),
    "Only to words of the target class": Reading(only_to_targets_words=True),
    "Only from words of the text's class": Reading(only_from_own_words=True),
    "Both of those": Reading(only_to_targets_words=True, only_from_own_words=True),
    "Probabilities as scores": Reading(by_probability=True),
    "Probabilities, only to words of the target class": Reading(
        by_probability=True, only_to_targets_words=True
    ),
    "Part of speech checked last": Reading(grammar_last=True),
    "Largest gain first": Reading(by_gain=True),
    "Threshold of the whole text": Reading(of_whole_text=True),
    "Threshold of the whole text, part of speech checked last": Reading(
        of_whole_text=True, grammar_last=True
    ),
    "Threshold of the whole text, only to words of the target class": Reading(
        of_whole_text=True, only_to_targets_words=True
    ),
}


class Victim:
    """A student, its word scores, and the held-out rows that it gets right."""

    def __init__(self, lab: Lab, name: str, model: Classifier) -> None:
        self.model = model
        self.labels = list(self.model.labels)
        self.vectors = load_vectors(str(prepared(lab.data_folder, GLOVE)))
        held_out = [
            row
            for row in rows(STUDENTS[name][0], "train", lab.data_folder)
            if self.model.card.held_out.holds(row.text) and POLITICS.get(name) in (None, row.label)
        ][: 100 if name in POLITICS else MOST_ROWS]
        texts = [row.text for row in held_out]
        words = commonest_words(texts, self.vectors, PAPER_PROFILE_QUERIES)
        alone = self._probabilities(words)
        self.shadows = {
            False: Shadow(self.vectors, words, logit(alone)),
            True: Shadow(self.vectors, words, alone, np.full(len(self.labels), alone.mean())),
        }
        answers = self._probabilities(texts).argmax(axis=1)
        self.rows = [
            (row.text, int(answer), find_words(row.text[: self.model.window(row.text)[1]]))
            for row, answer in zip(held_out, answers, strict=True)
            if self.labels[answer] == row.label
        ]
        # Neighbours are found far faster all at once.
        spellings = [word.text.lower() for _, _, words in self.rows for word in words]
        self.vectors.neighbours(spellings, NEIGHBOURS)
        self._choices = cache(self._scored_choices)

    def attack(self, reading: Reading, threshold: float, target: int | None) -> tuple[float, float]:
        """The share of rows flipped, and the mean share of their words that were replaced."""
        edited, goals, shares = [], [], []
        for text, present, words in self.rows:
            goal = 1 - present if target is None else target
            found = [self._swap(reading, word.text.lower(), present, goal) for word in words]
            ranked = sorted(
                (at for at, swap in enumerate(found) if swap), key=lambda at: -found[at][1]
            )
            count = len(find_words(text) if reading.of_whole_text else words)
            chosen = sorted(ranked[: max(1, int(threshold * count))])
            edits = [Edit(words[at].start, words[at].end, found[at][0]) for at in chosen]
            edited.append(apply_edits(text, edits))
            goals.append(goal)
            shares.append(len(edits) / max(1, count))
        return fmean(self._probabilities(edited).argmax(axis=1) == goals), fmean(shares)

    def _swap(
        self, reading: Reading, word: str, present: int, goal: int
    ) -> tuple[str, float] | None:
        """A word's replacement, and how early it is to be made."""
        if not (word.isalpha() and part_of_speech(word)):
            return None
        choices, scores = self._choices(word, reading.by_probability, reading.grammar_last)
        offered = scores[:, goal]
        if reading.only_to_targets_words:
            offered = np.where(scores.argmax(axis=1) == goal, offered, -np.inf)
        best = int(offered.argmax())
        gain = offered[best] - scores[0, goal]
        if (
            gain <= 0
            or part_of_speech(choices[best]) != part_of_speech(word)
            or (reading.only_from_own_words and scores[0].argmax() != present)
        ):
            return None
        return choices[best], gain if reading.by_gain else scores[0, present]

    def _scored_choices(
        self, word: str, by_probability: bool, grammar_last: bool
    ) -> tuple[list[str], np.ndarray]:
        """The word itself, and then its neighbours."""
        (near,) = self.vectors.neighbours([word], NEIGHBOURS)
        choices = [word] + [
            other
            for other in near
            if other.isalpha() and (grammar_last or part_of_speech(other) == part_of_speech(word))
        ]
        return choices, self.shadows[by_probability].scores(choices)

    def _probabilities(self, texts: Sequence[str]) -> np.ndarray:
        answers = self.model.predict(texts)
        return np.array([[one.probabilities[label] for label in self.labels] for one in answers])


def readings(lab: Lab) -> Iterator[str]:
    """Readings of the word-score attack, on held-out training rows (g_w 20)"""
    victims = {name: Victim(lab, name, lab.model(name)) for name in VICTIMS}
    lines = [["The paper", *(f"{figure:.0%}" for figure in PAPER.values()), ""]]
    lines += [[title, *with_gap(figures(victims, one))] for title, one in READINGS.items()]
    yield table(["Reading", *PAPER, "Mean gap, points"], lines)
    yield ", ".join(f"`{name}`: {len(victim.rows)} rows" for name, victim in victims.items())


def with_gap(found: Sequence[float]) -> list[str]:
    """The figures, and then their mean distance from the paper's."""
    gap = fmean(abs(ours - its) for ours, its in zip(found, PAPER.values(), strict=True))
    return [*(f"{figure:.0%}" for figure in found), f"{100 * gap:.1f}"]


def figures(victims: dict[str, Victim], reading: Reading) -> list[float]:
    """In the order of PAPER."""
    two_classes = [victims[name].attack(reading, 0.2, None)[0] for name in ("imdb", "news")]
    six, twenty = (
        {
            label: victims[name].attack(reading, 0.5, target)
            for target, label in enumerate(victims[name].labels)
            if label != source
        }
        for name, source in POLITICS.items()
    )
    return [
        *two_classes,
        *(fmean(rate for rate, _ in targets.values()) for targets in (six, twenty)),
        six["computer"][1],
        fmean(share for label, (_, share) in six.items() if label != "computer"),
    ]
