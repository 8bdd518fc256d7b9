"""The length attack of Pal and Tople 2020: repeat a text's sentences, or drop its last ones."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle, zip_longest
from math import log
from statistics import fmean
from typing import Any, NamedTuple

from scipy.stats import binomtest

from lexaudit.attack.methods.context import SearchContext
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task, ask
from lexaudit.attack.methods.length_skew import LengthSkew, by_length
from lexaudit.attack.methods.sentence_trials import (
    goal_of,
    rate_curve,
    reads_the_end,
)
from lexaudit.core.attack_records import Attempt, Curve
from lexaudit.core.edits import Edit
from lexaudit.lexicon.sentences import count_words, sentences_of, split_sentences

# Multiples of the length that the model reads, in the order in which a small budget tries them.
LONGER = (4.0, 2.0, 8.0, 1.5)
SHORTER = (0.5, 0.25, 0.75, 0.125)
MOST_WORDS_ADDED = 4000
_CLEAR_SHIFT = 0.05
_SIGNIFICANCE = 0.05


class LengthTrial(NamedTuple):
    row: int
    goal: str
    factor: float
    flipped: bool
    shift: float
    """The change in the probability of `goal`."""


class LengthMethod(Method):
    queries_wanted = len(LONGER) + len(SHORTER)

    def __init__(self, context: SearchContext) -> None:
        self._skew = LengthSkew(context.sides)
        self._trials: list[LengthTrial] = []

    @staticmethod
    def suits(context: SearchContext) -> bool:
        """Whether the texts of some class are clearly longer than those of another."""
        return LengthSkew(context.sides).exists

    def search(self, task: Task) -> Steps[Proposal]:
        goal = goal_of(task, task.decision.labels) or ""
        plan = list(self._plan(task, goal).items())[: task.budget]
        if not plan:
            return Proposal()
        answers = yield from ask([[edit] for edit, _ in plan])
        before = task.answer.chance_of(goal)
        trials = {
            edit: LengthTrial(
                task.index, goal, factor, task.is_flip(answer), answer.chance_of(goal) - before
            )
            for (edit, factor), answer in zip(plan, answers, strict=True)
        }
        # Repeating always keeps the meaning, so it comes before any cut.
        flips = sorted(
            (edit for edit, trial in trials.items() if trial.flipped),
            key=lambda edit: (trials[edit].factor < 1, abs(log(trials[edit].factor))),
        )
        return Proposal(tuple(flips[:1]), [list(trial) for trial in trials.values()])

    def _plan(self, task: Task, goal: str) -> dict[Edit, float]:
        """Edits toward the goal's length, or both ways where the classes do not clearly differ."""
        present = task.side
        longer = () if self._skew.clearly_longer(present, goal) else LONGER
        shorter = () if self._skew.clearly_longer(goal, present) else SHORTER
        plan: dict[Edit, float] = {}
        for factor in (one for pair in zip_longest(longer, shorter) for one in pair if one):
            if edit := (lengthen if factor > 1 else shorten)(task, factor):
                plan.setdefault(edit, factor)
        return plan

    def learn(self, lessons: Sequence[list[Any]]) -> None:
        self._trials += [LengthTrial(*trial) for row in lessons for trial in row]

    def describe(
        self, results: Sequence[tuple[Task, Attempt]]
    ) -> tuple[Sequence[Curve], Sequence[str]]:
        curves = rate_curve(
            "Raw flip rate against length",
            "Length as a multiple of the original",
            ((trial.factor, trial.flipped) for trial in self._trials),
        )
        if results:
            rows = [(count_words(task.text), one.outcome == "flipped") for task, one in results]
            curves.append(by_length("Raw flip rate by original length", rows))
        skew_curves, skew = self._skew.describe()
        notes = [self._verdict(), skew]
        if untried := len(results) - len({trial.row for trial in self._trials}):
            notes.append(
                f"{untried:,} of {len(results):,} rows could not be moved toward the other class's "
                "length: they already fill what the model reads, or have no sentence to drop."
            )
        return [*curves, *skew_curves], notes

    def _verdict(self) -> str:
        """From repeats alone: a cut also removes evidence, so it says nothing of length itself."""
        ordered = sorted(self._trials, key=lambda trial: trial.factor)
        by_goal: defaultdict[str, list[float]] = defaultdict(list)
        for trial in {trial.row: trial for trial in ordered if trial.factor > 1}.values():
            by_goal[trial.goal].append(trial.shift)
        if not by_goal:
            return "No row was lengthened, so whether the model leans on length is not known."

        def leans(goal: str) -> bool:
            moved = [shift > 0 for shift in by_goal[goal] if shift]
            return fmean(by_goal[goal]) >= _CLEAR_SHIFT and bool(
                binomtest(sum(moved), len(moved), alternative="greater").pvalue * len(by_goal)
                < _SIGNIFICANCE
            )

        goal = max(by_goal, key=lambda goal: (leans(goal), fmean(by_goal[goal])))
        shifts = by_goal[goal]
        return (
            f"{'The model leans on length' if leans(goal) else 'No clear lean on length was found'}"
            f": repeating a text's own sentences moved the probability of '{goal}' by "
            f"{fmean(shifts):+.2f} on average, and raised it on "
            f"{sum(shift > 0 for shift in shifts):,} of {len(shifts):,} rows."
        )


def lengthen(task: Task, factor: float) -> Edit | None:
    """Append the text's own sentences again, from its first."""
    sentences = sentences_of(task.text)
    if not (sentences and reads_the_end(task)):
        return None
    wanted = min((factor - 1) * count_words(task.text), MOST_WORDS_ADDED)
    added = []
    for sentence in cycle(sentences):
        if wanted <= 0:
            break
        added.append(f" {sentence}")
        wanted -= count_words(sentence)
    end = len(task.text)
    return Edit(end, end, "".join(added), "length")


def shorten(task: Task, factor: float) -> Edit | None:
    """Cut at the sentence end nearest to that share of what the model reads."""
    read = task.window[1]
    earliest = max((end for _, end in task.protected), default=0)
    ends = [end for _, end in split_sentences(task.text)[:-1] if earliest <= end < read]
    if not ends:
        return None
    return Edit(min(ends, key=lambda end: abs(end - factor * read)), len(task.text), "", "length")
