"""From the rows' results to the rates, curves and tables of the report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import get_args

from lexaudit.attack.search import Method, Task
from lexaudit.attack.wave import FAILED, UNTRIED
from lexaudit.core.attack_records import (
    AttackSummary,
    Attempt,
    Curve,
    Example,
    MethodSummary,
    Outcome,
    Substitution,
    WordProfile,
)
from lexaudit.core.rates import Rate

_TOP_SUBSTITUTIONS = 20


def summarise_method(
    method: Method, results: Sequence[tuple[Task, Attempt]], meaning_checked: bool, typos: bool
) -> MethodSummary:
    results = [(task, attempt) for task, attempt in results if attempt.outcome != "skipped"]
    every_flip = [(task, attempt) for task, attempt in results if attempt.outcome == "flipped"]
    flips = [(task, attempt) for task, attempt in every_flip if not _has_typo(attempt)]
    kept = [(task, attempt) for task, attempt in flips if attempt.meaning_kept is not False]
    transitions: defaultdict[str, Counter[str]] = defaultdict(Counter)
    substitutions: Counter[tuple[str, str]] = Counter()
    for task, attempt in kept:
        transitions[task.answer.label][str(attempt.adversarial_prediction)] += 1
        substitutions.update(
            dict.fromkeys(
                (
                    (task.text[edit.start : edit.end].lower(), edit.replacement.lower())
                    for edit in attempt.edits
                    if edit.kind == "word" and edit.replacement.lower() not in ("a", "an")
                ),
                1,
            )
        )
    curves, notes = method.describe(results)
    if meaning_checked and results:
        curves = [_flips_by_queries([attempt for _, attempt in kept], results), *curves]
    return MethodSummary(
        method=method.name,
        flip_rate=Rate.of(len(kept), len(results)) if meaning_checked else Rate.of(0, 0),
        raw_flip_rate=Rate.of(len(flips), len(results)),
        typo_flip_rate=Rate.of(len(every_flip) - len(flips), len(results)) if typos else None,
        transitions={before: dict(after) for before, after in transitions.items()},
        substitutions=tuple(
            Substitution(original=original, replacement=replacement, flips=count)
            for (original, replacement), count in substitutions.most_common(_TOP_SUBSTITUTIONS)
        ),
        curves=tuple(curves),
        notes=tuple(notes),
    )


def summarise(
    examples: Sequence[Example],
    labels: tuple[str, ...],
    methods: Sequence[MethodSummary],
    profile: WordProfile | None,
) -> AttackSummary:
    outcomes = Counter(example.outcome for example in examples)
    judged = [example for example in examples if example.label and example.prediction]
    correct = sum(example.label == example.prediction for example in judged)
    return AttackSummary(
        labels=labels,
        rows=len(examples),
        outcomes={outcome: outcomes[outcome] for outcome in get_args(Outcome)},
        skipped_reasons=Counter(str(one.reason) for one in examples if one.outcome == "skipped"),
        clean_accuracy=Rate.of(correct, len(judged)) if judged else None,
        flip_rate=methods[0].flip_rate,
        raw_flip_rate=methods[0].raw_flip_rate,
        methods=tuple(methods),
        profile=profile,
        untried_rows=sum(example.reason == UNTRIED for example in examples),
        failed_rows=sum(
            any((one.reason or "").startswith(FAILED) for one in (row, *row.other_methods.values()))
            for row in examples
        ),
    )


def _has_typo(attempt: Attempt) -> bool:
    return any(edit.kind == "typo" for edit in attempt.edits)


def _flips_by_queries(kept: Sequence[Attempt], results: Sequence[tuple[Task, Attempt]]) -> Curve:
    needed = Counter(attempt.queries_to_flip or 1 for attempt in kept)
    last = 1 + max(task.budget for task, _ in results)
    points, flips = [], 0
    for queries in sorted({1, *needed, last}):
        flips += needed[queries]
        points.append((float(queries), Rate.of(flips, len(results))))
    return Curve(
        title="Flips that kept their meaning, by queries spent",
        x_label="queries for the row, its first prediction included",
        points=tuple(points),
    )
