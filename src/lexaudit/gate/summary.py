"""From the rows' stored results to the rates, curves and tables of the report."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import log
from statistics import fmean
from typing import Any, get_args

from lexaudit.core.attack_records import (
    AttackSummary,
    Attempt,
    Curve,
    Example,
    Flip,
    MethodSummary,
    Outcome,
    SkipCause,
    Substitution,
)
from lexaudit.core.rates import Rate
from lexaudit.gate.causes import summarise_causes
from lexaudit.gate.estimate import Estimator
from lexaudit.gate.flags import summarise_flags
from lexaudit.gate.trials import flip_rate, of_all, of_kind, raw_flip_rate

_TOP_SUBSTITUTIONS = 20
_QUERIES = "queries for the row, its first prediction included"
_UNSURE = log(60 / 40)


def leading(attempts: Mapping[str, Attempt]) -> dict[str, Any]:
    """An example's fields, from the attempt that shows most."""
    method = max(attempts, key=lambda name: attempts[name].rank)
    others = {name: attempt for name, attempt in attempts.items() if name != method}
    return {**dict(attempts[method]), "method": method, "other_methods": others}


def queries_curve(most: int) -> Curve:
    """An empty curve of flips by queries spent, which `summarised` fills in."""
    ends = tuple((float(queries), Rate.of(0, 0)) for queries in (1, most))
    return Curve(title="Likely real flips, by queries spent", x_label=_QUERIES, points=ends)


def summarised(
    attack: AttackSummary,
    rows: Sequence[Example],
    estimator: Estimator,
    excluded: Collection[str] = (),
) -> AttackSummary:
    """The summary, with every figure that follows from the rows worked out anew."""
    outcomes, trials = Counter(row.outcome for row in rows), of_all(rows)
    # A refusal is no right answer.
    labelled = [row for row in rows if row.label and (row.prediction or row.cause == "unanswered")]
    correct = sum(row.label == row.prediction for row in labelled)
    thresholds = attack.flags.thresholds if attack.flags else {}
    classes = defaultdict(list)
    for row, trial in zip(rows, trials, strict=True) if len(thresholds) < 2 else ():
        classes[row.prediction].append(trial)
    kinds = {kind for row in rows for one in row.at_risk for kind in (one, one.partition(":")[0])}
    kinds |= {kind for one in attack.by_kind for kind in (one, one.partition(":")[0])}
    judged = [
        (r.quality, r.adversarial_quality if r.counts else r.quality) for r in rows if r.quality
    ]
    margins = [row.margin for row in rows if row.counts and row.margin is not None]
    figures = {
        "rows": len(rows),
        "outcomes": {outcome: outcomes[outcome] for outcome in get_args(Outcome)},
        "skipped_reasons": dict(
            Counter(str(one.reason) for one in rows if one.outcome == "skipped")
        ),
        "clean_accuracy": Rate.of(correct, len(labelled)) if labelled else None,
        "flip_rate": flip_rate(trials, estimator),
        "raw_flip_rate": raw_flip_rate(trials),
        "correcting_marks": estimator.correction.marks,
        "causes": summarise_causes(rows, estimator, excluded),
        "near_boundary": Rate.of(sum(one < _UNSURE for one in margins), len(margins))
        if margins
        else None,
        "by_class": {
            label: flip_rate(classes[label], estimator) for label in attack.labels if classes[label]
        },
        "by_kind": {kind: flip_rate(of_kind(rows, kind), estimator) for kind in sorted(kinds)},
        "quality": {
            name: tuple(round(fmean(pair[at][name] for pair in judged), 4) for at in (0, 1))
            for name in (judged[0][0] if judged else ())
        },
        "flags": summarise_flags(rows, thresholds, estimator) if thresholds else None,
        "methods": tuple(_method(one, rows, estimator) for one in attack.methods),
        "untried_rows": sum(row.cause == "untried" for row in rows),
        "character_only_rows": sum(
            {name for name, one in row.attempts.items() if one.tried} - {"variations"}
            == {"characters"}
            for row in rows
        ),
        "llm_judged_rows": sum(
            any(flip.judgement and flip.judgement.source == "llm" for _, flip in row.all_flips())
            for row in rows
        ),
        "unanswered_rows": sum(row.cause == "unanswered" for row in rows),
        "unread_rows": sum(trial.unread for trial in trials),
        "failed_rows": rows_with("model error", rows),
    }
    return attack.model_copy(update=figures)


def _method(method: MethodSummary, rows: Sequence[Example], estimator: Estimator) -> MethodSummary:
    tried = [(row, one) for row in rows if (one := row.attempts.get(method.method)) and one.tried]
    kept = [(row, attempt) for row, attempt in tried if attempt.counts]
    undone: defaultdict[str, list[bool]] = defaultdict(list)
    for _, attempt in kept:
        if attempt.undone_by_cleaning is not None:
            undone[attempt.edits[0].kind].append(attempt.undone_by_cleaning)
    typos = 0 if undone else sum(attempt.has_typo for _, attempt in kept)
    transitions: defaultdict[str, Counter[str]] = defaultdict(Counter)
    substitutions: Counter[tuple[str, str]] = Counter()
    for row, attempt in kept:
        for before, after in moves(row, attempt):
            transitions[before][after] += 1
        swaps = (
            (row.text[edit.start : edit.end].lower(), edit.replacement.lower())
            for edit in attempt.edits
            if edit.kind == "word" and edit.replacement.lower() not in ("a", "an")
        )
        substitutions.update(dict.fromkeys(swaps, 1))
    needed = Counter(attempt.queries_to_flip or 1 for _, attempt in kept)
    trials = of_all((row for row, _ in tried), [method.method])
    figures = {
        "flip_rate": flip_rate(trials, estimator),
        "raw_flip_rate": raw_flip_rate(trials),
        "typo_flip_rate": Rate.of(typos, len(tried)) if typos else None,
        "undone_by_cleaning": {kind: Rate.of(sum(one), len(one)) for kind, one in undone.items()},
        "transitions": {before: dict(after) for before, after in transitions.items()},
        "substitutions": tuple(
            Substitution(original=original, replacement=replacement, flips=count)
            for (original, replacement), count in substitutions.most_common(_TOP_SUBSTITUTIONS)
        ),
        "curves": tuple(
            _flips_by_queries(curve, needed, len(tried)) if curve.x_label == _QUERIES else curve
            for curve in method.curves
        ),
    }
    return method.model_copy(update=figures)


def moves(row: Example, flip: Flip) -> list[tuple[str, str]]:
    """A flip's classes before and after: among several flags, a pair for each, the aim first."""
    if flip.kinds:
        kinds = (kind.partition(":") for kind in flip.kinds)
        changes = [(change, kind) for change, _, kind in kinds if change != "edited"]
        return [("no entity", kind) if one == "false" else (kind, one) for one, kind in changes]
    if row.baseline:
        return [("found", "lost")]
    if len(row.scores or ()) < 2:
        return [(str(row.prediction), str(flip.adversarial_prediction))]
    lost = [(label, f"not {label}") for label in flip.evaded]
    raised = [(f"not {label}", label) for label in flip.false_alarms]
    return sorted(lost + raised, key=lambda move: row.aim not in move)


def rows_with(cause: SkipCause, rows: Iterable[Example]) -> int:
    return sum(
        any(one and one.cause == cause for one in (row, row.own_variations, *row.attempts.values()))
        for row in rows
    )


def _flips_by_queries(curve: Curve, needed: Counter[int], rows: int) -> Curve:
    """Over the same range as `curve`."""
    points, flips = [], 0
    for queries in sorted({1, *needed, int(curve.points[-1][0])}):
        flips += needed[queries]
        points.append((float(queries), Rate.of(flips, rows)))
    return curve.model_copy(update={"points": tuple(points)})
