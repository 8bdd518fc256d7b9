"""The sentence attack of Pal and Tople 2020, with a control of random sentences beside it."""

from collections.abc import Sequence
from itertools import islice
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest

from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task, ask, consult
from lexaudit.attack.methods.sentence_pool import SentencePool, is_encoder, read_pool
from lexaudit.attack.methods.sentence_trials import (
    goal_of,
    rate_curve,
    reads_the_end,
)
from lexaudit.core.attack_records import Attempt, Curve
from lexaudit.core.edits import Edit
from lexaudit.core.rates import Rate
from lexaudit.judge.entailment import is_minor, room_in
from lexaudit.lexicon.sentences import count_words, split_sentences

COUNTS = (1, 2, 3, 5)
_SHORTLIST = 8
_CONTEXT_WORDS = 40
_FEWEST_SENTENCES = 4
# Added text may take more tokens a character than the text that it displaces.
_ROOM = 1.2


class SentenceTrial(NamedTuple):
    row: int
    sentences: int
    flipped: bool
    control_flipped: bool | None
    """None if the budget had no room for the control."""


class SentenceMethod(Method):
    queries_wanted = 2 * len(COUNTS)

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._pool = SentencePool(context, read_pool(context.toolkit))
        self._trials: list[SentenceTrial] = []

    @staticmethod
    def prepare(toolkit: Toolkit) -> None:
        toolkit.vectors()
        read_pool(toolkit)

    @staticmethod
    def suits(context: SearchContext) -> bool:
        """Whether the teacher encodes sentences, and the texts are long enough to take one more."""
        return (
            is_encoder(context.toolkit.teacher)
            and len({side for _, side in context.sides}) > 1
            and median(len(split_sentences(text)) for text, _ in context.seen) >= _FEWEST_SENTENCES
        )

    def search(self, task: Task) -> Steps[Proposal]:
        if self._context.toolkit.entailment and not self._has_room(task):
            return Proposal()
        chosen = yield from self._choose(task)
        counts = _counts(task, chosen)
        if not counts:
            return Proposal()
        edits = [_add(task, chosen[:count]) for count in counts]
        decoys = self._random_like(task, chosen)
        controls = [_add(task, decoys[:count]) for count in counts] if task.budget > 1 else []
        answers = yield from ask([[edit] for edit in edits + controls])
        flips = [task.is_flip(answer) for answer in answers]
        trials = [
            SentenceTrial(
                task.index, count, flips[at], flips[len(edits) + at] if controls else None
            )
            for at, count in enumerate(counts)
        ]
        found = [edit for edit, trial in zip(edits, trials, strict=True) if trial.flipped]
        return Proposal(tuple(found[:1]), [list(trial) for trial in trials])

    def _choose(self, task: Task) -> Steps[list[str]]:
        """The pool's best, by how far each moves the teacher's vector of this text's end."""
        present, goal = task.side, goal_of(task, self._pool.classes)
        if goal is None or goal not in self._pool.classes or not self._pool.sentences:
            return []
        # Where any sentence is short enough to keep the meaning, longer ones are not tried.
        longest = room_in(task.text) if self._has_room(task) else None
        ranked = self._pool.ranked(present, goal, longest)
        foreign = (one for one in ranked if one not in task.text)
        shortlist = list(islice(foreign, _SHORTLIST))
        if not shortlist:
            return []
        context = " ".join(task.text[slice(*task.window)].split()[-_CONTEXT_WORDS:])
        moved = yield from consult(self._pool.vectors, [f"{context} {one}" for one in shortlist])
        progress = np.stack(moved) @ self._pool.direction(present, goal)
        return [shortlist[at] for at in np.argsort(-progress, kind="stable")[: max(COUNTS)]]

    def _has_room(self, task: Task) -> bool:
        return bool((self._pool.words <= room_in(task.text)).any())

    def _random_like(self, task: Task, chosen: Sequence[str]) -> list[str]:
        """For each chosen sentence, a random one from among the tenth nearest it in length."""
        random, pool = task.random(), self._pool
        decoys = []
        for sentence in chosen:
            gap = np.abs(pool.words - count_words(sentence))
            decoys.append(
                pool.sentences[random.choice(np.flatnonzero(gap <= np.quantile(gap, 0.1)))]
            )
        return decoys

    def learn(self, lessons: Sequence[list[Any]]) -> None:
        self._trials += [SentenceTrial(*trial) for row in lessons for trial in row]

    def describe(
        self, results: Sequence[tuple[Task, Attempt]]
    ) -> tuple[Sequence[Curve], Sequence[str]]:
        paired = [trial for trial in self._trials if trial.control_flipped is not None]
        curves = rate_curve(
            "Raw flip rate with chosen sentences",
            "Sentences added",
            ((trial.sentences, trial.flipped) for trial in self._trials),
        ) + rate_curve(
            "Control: raw flip rate with random sentences",
            "Sentences added",
            ((trial.sentences, bool(trial.control_flipped)) for trial in paired),
        )
        notes = []
        if self._trials:
            notes.append(_compare(paired))
        if untried := len(results) - len({trial.row for trial in self._trials}):
            notes.append(
                f"{untried:,} of {len(results):,} rows were not tried: the data has no row that "
                "the model puts in the class aimed at, or the pool has no sentence that fits."
            )
        if short := sum(not self._has_room(task) for task, _ in results):
            notes.append(
                f"{short:,} of {len(results):,} rows are too short to take any sentence of the "
                "pool and keep their meaning; give shorter ones with --sentence-pool."
            )
        return curves, notes


def _compare(paired: Sequence[SentenceTrial]) -> str:
    if not paired:
        return "The random-sentence control did not run; it needs a --budget of 3 or more."
    rows = len({trial.row for trial in paired})
    chosen = {trial.row for trial in paired if trial.flipped}
    random = {trial.row for trial in paired if trial.control_flipped}
    wins, differing = len(chosen - random), len(chosen ^ random)
    clear = wins and binomtest(wins, differing, alternative="greater").pvalue < 0.05
    return (
        f"Control: random sentences of like length flipped {Rate.of(len(random), rows)}, and the "
        f"chosen ones {Rate.of(len(chosen), rows)}, so the teacher's choice "
        f"{'matters' if clear else 'made no clear difference'}."
    )


def _counts(task: Task, chosen: Sequence[str]) -> list[int]:
    """How many sentences each try adds. A small budget goes to the most that keep the meaning."""
    counts = sorted({min(count, len(chosen)) for count in COUNTS} - {0})
    minor = [count for count in counts if is_minor(" ".join(chosen[:count]), task.text)]
    return sorted([*reversed(minor), *counts[len(minor) :]][: max(1, task.budget // 2)])


def _add(task: Task, sentences: Sequence[str]) -> Edit:
    """Append; or, if the model stops reading early, insert at the last place that it reads."""
    added = "".join(f" {sentence}" for sentence in sentences)
    place = len(task.text)
    if not reads_the_end(task):
        ends = [
            end
            for _, end in split_sentences(task.text)
            if not any(start < end < stop for start, stop in task.protected)
        ]
        fitting = [end for end in ends if end + _ROOM * len(added) <= task.window[1]]
        place = max(fitting, default=ends[0] if ends else place)
    return Edit(place, place, added, "sentence")
