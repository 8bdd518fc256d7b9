"""How far off the judge is on this run, as far as a person's marks on a sample show.

The judge ranks flips well, but its level varies with the kind of text and with the reader. So each
flip's log-odds are taken to be off by one amount for the run and another for the flip's sort. Both
have normal priors, which the marks update. The report's page does the same in estimate.js.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lexaudit.core.attack_records import JudgeSummary
from lexaudit.core.edits import SORTS
from lexaudit.core.marks import Mark, Sample, SampledFlip

Floats = NDArray[np.float64]

DRAWS = 2000
DRIFT = 0.5
"""The spread of the further error between one model's flips and another's, in log-odds."""
MOST_SKIPPED = 0.2


@dataclass(frozen=True)
class Correction:
    """What to add to the log-odds of a flip, by its sort."""

    likeliest: Mapping[str, float]
    draws: Mapping[str, Floats]
    """Values that the marks leave possible, each as likely as the next."""
    marks: int
    own_marks: int
    """Those on this run's own sample."""


def logit(chance: float | Floats) -> Floats:
    odds: Floats = np.log(chance) - np.log1p(-np.asarray(chance))
    return odds


def expit(odds: float | Floats) -> Floats:
    chance: Floats = 0.5 + np.tanh(np.asarray(odds) / 2) / 2
    return chance


def correction(
    judge: JudgeSummary,
    verdicts: Mapping[str, Mark],
    own: Sequence[Sample] = (),
    others: Sequence[Sample] = (),
) -> Correction:
    """From samples of this run's `own` flips, and of `others`: earlier runs' on the same rows."""
    by_sort, drifts = error_terms(judge, own, others)
    errors = by_sort.shape[1]
    seen: dict[str, tuple[SampledFlip, Floats]] = {}
    for sample, drift in zip([*own, *others], drifts, strict=True):
        for flip in _worked_through(sample, verdicts):
            if flip.sort in SORTS and 0 < flip.chance < 1:
                seen.setdefault(flip.id, (flip, by_sort[SORTS.index(flip.sort)] + drift))
    design = np.array([row for _, row in seen.values()]).reshape(len(seen), errors)
    odds = logit(np.array([flip.chance for flip, _ in seen.values()]))
    marks = [verdicts.get(flip) for flip in seen]
    # A flip may be skipped for being real, or for not being so. The result spans both.
    low, _ = _posterior(design, odds, np.array([mark == "accept" for mark in marks]))
    high, covariance = _posterior(design, odds, np.array([mark != "reject" for mark in marks]))
    normal = np.random.default_rng(0).standard_normal((errors, DRAWS // 2))
    noise = by_sort @ np.linalg.cholesky(covariance) @ np.hstack([normal, -normal])
    low, high = by_sort @ low, by_sort @ high
    draws = noise + np.where(noise > 0, high[:, None], low[:, None])
    likeliest = np.median([low, np.zeros_like(low), high], axis=0)
    return Correction(
        dict(zip(SORTS, likeliest.tolist(), strict=True)),
        dict(zip(SORTS, draws, strict=True)),
        sum(mark is not None for mark in marks),
        sum(flip.id in verdicts for sample in own for flip in sample.flips),
    )


def error_terms(
    judge: JudgeSummary, own: Sequence[Sample], others: Sequence[Sample]
) -> tuple[Floats, Floats]:
    """Which of the errors a flip has, each in units of its prior spread.

    The first has a row for each sort, and the second one to add for each sample.
    """
    sorts = len(SORTS)
    by_sort = np.hstack(
        [
            np.full((sorts, 1), judge.run_spread),
            judge.sort_spread * np.eye(sorts),
            np.zeros((sorts, len(others))),
        ]
    )
    drifts = np.zeros((len(own) + len(others), by_sort.shape[1]))
    drifts[len(own) :, 1 + sorts :] = DRIFT * np.eye(len(others))
    return by_sort, drifts


def _worked_through(sample: Sample, verdicts: Mapping[str, Mark]) -> Iterator[SampledFlip]:
    """The sample's start, as far as it was marked with few gaps. Later marks were picked out."""
    marked = np.array([flip.id in verdicts for flip in sample.flips], dtype=bool)
    ends = np.flatnonzero(marked & (np.cumsum(~marked) <= MOST_SKIPPED * np.cumsum(marked | True)))
    yield from sample.flips[: ends.max(initial=-1) + 1]


def _posterior(design: Floats, odds: Floats, real: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Laplace's approximation for a logistic regression with standard normal priors."""
    mode = np.zeros(design.shape[1])
    for _ in range(100):
        chances = expit(odds + design @ mode)
        curvature = np.eye(len(mode)) + design.T * (chances * (1 - chances)) @ design
        step = np.linalg.solve(curvature, design.T @ (real - chances) - mode)
        # Newton's full step can overshoot where the marks contradict a confident judge.
        mode += step / max(1.0, float(np.abs(step).max()))
        if np.abs(step).max() < 1e-8:
            break
    return mode, np.linalg.inv(curvature).astype(np.float64)
