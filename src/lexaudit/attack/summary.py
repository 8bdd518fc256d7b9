"""From the rows' results to the rates, curves and tables of the report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, get_args

from lexaudit.core.attack_records import (
    AttackSummary,
    Attempt,
    Cause,
    Curve,
    Example,
    MethodSummary,
    Outcome,
    Substitution,
    WordProfile,
)
from lexaudit.core.rates import Rate

if TYPE_CHECKING:
    from lexaudit.attack.search import Method, Task

_TOP_SUBSTITUTIONS = 20


def leading(attempts: Mapping[str, Attempt]) -> dict[str, Any]:
    """An example's fields from its attempts. A counted flip comes first, an untried one last."""

    def rank(name: str) -> tuple[bool, ...]:
        one = attempts[name]
        return one.counts, one.outcome == "flipped", one.tried, one.cause != "untried"

    method = max(attempts, key=rank)
    others = {name: attempt for name, attempt in attempts.items() if name != method}
    return {**dict(attempts[method]), "method": method, "other_methods": others}


def rates(attempts: Iterable[Attempt]) -> dict[str, Any]:
    """The counted and the raw flip rate, over the attempts that tried an edit."""
    tried = [one for one in attempts if one.tried]
    return {
        "flip_rate": Rate.of(sum(one.counts for one in tried), len(tried)),
        "raw_flip_rate": Rate.of(sum(one.outcome == "flipped" for one in tried), len(tried)),
    }


def summarise_method(
    name: str,
    method: "Method",
    results: Sequence[tuple["Task", Attempt]],
    checked: bool,
    unasked: bool,
) -> MethodSummary:
    curves, notes = method.describe([one for one in results if one[1].cause in (None, "untried")])
    results = [(task, attempt) for task, attempt in results if attempt.tried]
    kept = [(task, attempt) for task, attempt in results if attempt.counts]
    typos = sum(attempt.has_typo for _, attempt in kept)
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
    if checked and results:
        curves = [_flips_by_queries([attempt for _, attempt in kept], results), *curves]
    return MethodSummary(
        method=name,
        unasked=unasked,
        **rates(attempt for _, attempt in results),
        typo_flip_rate=Rate.of(typos, len(results)) if typos else None,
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
    meaning_checked: bool,
    profile: WordProfile | None,
) -> AttackSummary:
    outcomes = Counter(example.outcome for example in examples)
    judged = [example for example in examples if example.label and example.prediction]
    correct = sum(example.label == example.prediction for example in judged)
    classes: defaultdict[str | None, list[Example]] = defaultdict(list)
    for example in examples:
        classes[example.prediction].append(example)
    return AttackSummary(
        labels=labels,
        rows=len(examples),
        outcomes={outcome: outcomes[outcome] for outcome in get_args(Outcome)},
        skipped_reasons=Counter(str(one.reason) for one in examples if one.outcome == "skipped"),
        clean_accuracy=Rate.of(correct, len(judged)) if judged else None,
        meaning_checked=meaning_checked,
        **rates(examples),
        by_class={label: rates(rows)["flip_rate"] for label in labels if (rows := classes[label])},
        methods=tuple(methods),
        profile=profile,
        untried_rows=sum(example.cause == "untried" for example in examples),
        failed_rows=rows_with("model error", examples),
    )


def rows_with(cause: Cause, examples: Iterable[Example]) -> int:
    return sum(cause in (one.cause for one in (row, *row.attempts.values())) for row in examples)


def _flips_by_queries(kept: Sequence[Attempt], results: Sequence[tuple["Task", Attempt]]) -> Curve:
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
