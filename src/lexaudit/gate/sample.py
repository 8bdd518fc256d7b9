"""The random sample of flips that a report offers for review, and which samples bear on a run."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from lexaudit.core.attack_records import AttackSummary, Example, Flip
from lexaudit.core.edits import causes_of
from lexaudit.core.marks import Marks, Sample, SampledFlip, cause_id, flip_id
from lexaudit.gate.correction import correction
from lexaudit.gate.estimate import Estimator

SAMPLE_SIZE = 30
_ROWS_KEPT = 200


def sampled_flip(row: Example) -> Flip | None:
    """The flip that stands for a row in the sample: the judge's best, whatever the marks."""
    flips = [flip for one in row.attempts.values() for flip in one.flips]
    return max(flips, key=lambda flip: flip.strength[2:], default=None)


def draw_sample(rows: Sequence[Example]) -> tuple[int, ...]:
    """Each sort of flip gets places by how much doubt it holds, all along the sample.

    A flip's id is a hash, so their order is a random one that no seed or rerun changes.
    """
    by_sort: defaultdict[str, list[tuple[str, int, float]]] = defaultdict(list)
    for row in rows:
        if (flip := sampled_flip(row)) and flip.judgement and 0 < (chance := _judged(flip)) < 1:
            by_sort[flip.judgement.sort].append((row.id_of(flip), row.index, chance * (1 - chance)))
    places = []
    for flips in by_sort.values():
        doubt = sum(variance for _, _, variance in flips)
        places += [(at / doubt, id, index) for at, (id, index, _) in enumerate(sorted(flips))]
    return tuple(index for _, _, index in sorted(places)[:SAMPLE_SIZE])


def sample_of(attack: AttackSummary, rows: Sequence[Example]) -> Sample:
    """The report's sample, in the form that is kept with the marks."""
    by_index = {row.index: row for row in rows}
    flips = (
        SampledFlip(
            id=row.id_of(flip),
            sort=flip.judgement.sort,
            chance=flip.judgement.chance,
            causes=tuple(map(cause_id, causes_of(row.text, flip.edits))),
        )
        for row in map(by_index.__getitem__, attack.review_sample)
        if (flip := sampled_flip(row)) and flip.judgement
    )
    return Sample(
        threat=attack.judge.threat,
        rating=attack.judge.rating,
        rows=tuple(_row_hashes(rows)[:_ROWS_KEPT]),
        flips=tuple(flips),
    )


def carried_samples(
    attack: AttackSummary, rows: Sequence[Example], marks: Marks
) -> tuple[Sample, ...]:
    """The reviewed samples of these very flips, under a new judge's chances."""
    chances = {row.id_of(flip): _judged(flip) for row in rows for _, flip in row.all_flips()}
    return tuple(
        sample.model_copy(
            update={
                "rating": attack.judge.rating,
                "flips": tuple(
                    one.model_copy(update={"chance": chances[one.id]}) for one in sample.flips
                ),
            }
        )
        for sample in marks.samples
        if all(one.id in chances for one in sample.flips)
    )


def estimator_for(attack: AttackSummary, rows: Sequence[Example], marks: Marks) -> Estimator:
    samples = bearing_samples(attack, rows, marks)
    return Estimator(correction(attack.judge, marks.verdicts, *samples))


def bearing_samples(
    attack: AttackSummary, rows: Sequence[Example], marks: Marks
) -> tuple[list[Sample], list[Sample]]:
    """Those of this run's own flips, and those of earlier runs on the same rows.

    Marks made under another threat or rating, or on mostly other rows, correct nothing.
    A flip of an excluded cause is neither evidence nor a gap, so it is taken out.
    """
    judge = attack.judge
    own, others = list[Sample](), list[Sample]()
    if marks.samples:
        hashes, excluded = _row_hashes(rows), set(map(cause_id, marks.excluded_causes))
        ids = {row.id_of(flip) for row in rows for _, flip in row.all_flips()}
        for sample in marks.samples:
            alike = (sample.threat, sample.rating) == (judge.threat, judge.rating)
            if alike and _share_rows(sample, hashes):
                is_own = all(flip.id in ids for flip in sample.flips)
                kept = tuple(flip for flip in sample.flips if excluded.isdisjoint(flip.causes))
                (own if is_own else others).append(sample.model_copy(update={"flips": kept}))
    return own, others


def _judged(flip: Flip) -> float:
    return flip.judgement.chance if flip.judgement else 0.0


def _row_hashes(rows: Sequence[Example]) -> list[str]:
    ids = {flip_id(row.text, row.context, None) for row in rows}
    return sorted(hashlib.sha256(one.encode()).hexdigest()[:8] for one in ids)


def _share_rows(sample: Sample, hashes: Sequence[str]) -> bool:
    """Whether most of a run's rows were in the sample's run."""
    whole, known = len(sample.rows) < _ROWS_KEPT, set(sample.rows)
    comparable = [one for one in hashes if whole or one <= sample.rows[-1]]
    return 2 * sum(one in known for one in comparable) > len(comparable)
