"""A stored run's estimate, with no marks and after reviews in which a reader plays the owner."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scipy.optimize import brentq
from scipy.special import expit, logit

from benchmarks.guided.rated import Rated, texts_of
from benchmarks.guided.runs import Run
from lexaudit.core.attack_records import AttackSummary, Example, Flip, Judgement, JudgeSummary
from lexaudit.core.edits import sort_of
from lexaudit.core.marks import Marks
from lexaudit.core.rates import Rate
from lexaudit.gate.review import settled
from lexaudit.gate.sample import draw_sample, estimator_for, sample_of
from lexaudit.judge.rating.rater import rating_of


@dataclass(frozen=True)
class Judged:
    """A run as a report holds it, beside what each reader said of each flip."""

    attack: AttackSummary
    rows: Sequence[Example]
    verdicts: Mapping[str, Sequence[str]]
    """By the stand-in for the flip's text."""

    @classmethod
    def of(
        cls,
        data: Path,
        run: Run,
        rated: Sequence[Rated],
        weights: Mapping[str, float],
        doubt: Sequence[float],
    ) -> "Judged":
        flips = {key: list[Flip]() for key in run.tried}
        texts, verdicts = texts_of(data, run, "test"), {}
        for one in rated:
            chance = rating_of(one.evidence, "everyday", weights).chance
            sort, edited = sort_of(one.flip.edits), f"{one.flip.row} {one.flip.edits}"
            judgement = Judgement(chance=chance, source="rating", reason="", sort=sort)
            flip = Flip(
                adversarial=edited, edits=one.flip.edits, chance=chance, judgement=judgement
            )
            flips[one.flip.row].append(flip)
            verdicts[edited] = one.flip.verdicts
        rows = [
            Example(index=at, text=texts[key], outcome="held", method="-").with_flips(own)
            for at, (key, own) in enumerate(flips.items())
        ]
        judge = JudgeSummary(run_spread=doubt[0], sort_spread=doubt[1])
        attack = AttackSummary(labels=(), meaning_checked=True, methods=(), judge=judge)
        return cls(attack, rows, verdicts)

    def is_real(self, flip: Flip, reader: int) -> bool:
        return self.verdicts[flip.adversarial][reader] == "real"

    def readers_rate(self, reader: int) -> float:
        real = (any(self.is_real(flip, reader) for flip in row.flips) for row in self.rows)
        return sum(real) / len(self.rows)

    def shift(self) -> tuple[float, float]:
        """What to add to every flip's log-odds to match the readers, and its standard error."""
        flips = [flip for row in self.rows for flip in row.flips]
        odds = logit([flip.chance for flip in flips])
        real = sum(self.is_real(flip, reader) for flip in flips for reader in (0, 1)) / 2
        shift = brentq(lambda by: expit(odds + by).sum() - real, -9, 9)
        return shift, float(expit(odds + shift) @ expit(-odds - shift)) ** -0.5

    def estimate(self, marks: Marks | None = None, rows: Sequence[Example] = ()) -> Rate:
        marks, rows = marks or Marks(), rows or self.rows
        estimator = estimator_for(self.attack, rows, marks)
        return estimator.rate([[settled(r, f, marks, estimator) for f in r.flips] for r in rows])

    def reviews(self, count: int, marked: "Judged | None" = None) -> Iterator[tuple[Rate, float]]:
        """Each one's estimate and its reader's own rate, from marks on this run or on `marked`."""
        for turn in range(count):
            reader = turn % 2
            marks = (marked or self)._marks(turn, reader)
            yield self.estimate(marks, self._renamed(turn)), self.readers_rate(reader)

    def _renamed(self, turn: int) -> list[Example]:
        """A flip's id fixes its place in the sample, so another context draws another sample."""
        return [row.model_copy(update={"context": str(turn)}) for row in self.rows]

    def _marks(self, turn: int, reader: int) -> Marks:
        rows = self._renamed(turn)
        attack = self.attack.model_copy(update={"review_sample": draw_sample(rows)})
        sample = sample_of(attack, rows)
        real = {row.id_of(flip): self.is_real(flip, reader) for row in rows for flip in row.flips}
        verdicts = {flip.id: "accept" if real[flip.id] else "reject" for flip in sample.flips}
        return Marks(verdicts=verdicts, samples=(sample,))
