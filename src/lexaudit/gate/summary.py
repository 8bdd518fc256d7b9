"""From the rows' results to the rates, curves and tables of the report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, get_args

from lexaudit.attack.methods.registry import FALLBACK_METHOD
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
from lexaudit.gate.flags import summarise_flags

if TYPE_CHECKING:
    from lexaudit.attack.methods.contract import Method, Task
    from lexaudit.attack.runner.lineup import Lineup

_TOP_SUBSTITUTIONS = 20
_BY_QUERIES = "Counted flips, by queries spent"
_QUERIES = "queries for the row, its first prediction included"


def leading(attempts: Mapping[str, Attempt]) -> dict[str, Any]:
    """An example's fields, from the most telling of its attempts."""
    method = max(attempts, key=lambda name: attempts[name].rank)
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
    examples: Sequence[Example],
    checked: bool,
    lineup: "Lineup",
) -> MethodSummary:
    curves, notes = method.describe([one for one in results if one[1].cause in (None, "untried")])
    budgets = [task.budget for task, attempt in results if attempt.tried]
    if checked and budgets:
        ends = tuple((float(queries), Rate.of(0, 0)) for queries in (1, 1 + max(budgets)))
        curves = [Curve(title=_BY_QUERIES, x_label=_QUERIES, points=ends), *curves]
    empty = MethodSummary(
        method=name,
        unasked=name in lineup.unasked,
        fallback=name == lineup.fallback,
        curves=tuple(curves),
        notes=tuple(notes),
        **rates(()),
    )
    return _recounted(empty, examples)


def recounted(attack: AttackSummary, examples: Sequence[Example]) -> AttackSummary:
    """The same run's summary, after a change in which of its flips count."""
    methods = [_recounted(method, examples) for method in attack.methods]
    thresholds = attack.flags.thresholds if attack.flags else None
    fresh = summarise(
        examples, attack.labels, methods, attack.meaning_checked, attack.profile, thresholds
    )
    return attack.model_copy(update={name: getattr(fresh, name) for name in fresh.model_fields_set})


def _recounted(method: MethodSummary, examples: Sequence[Example]) -> MethodSummary:
    tried = [
        (row, one) for row in examples if (one := row.attempts.get(method.method)) and one.tried
    ]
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
    figures = {
        **rates(attempt for _, attempt in tried),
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


def moves(row: Example, attempt: Attempt) -> list[tuple[str, str]]:
    """A flip's classes before and after: among several flags, a pair for each, the aim first."""
    if len(row.scores or ()) < 2:
        return [(str(row.prediction), str(attempt.adversarial_prediction))]
    lost = [(label, f"not {label}") for label in attempt.evaded]
    raised = [(f"not {label}", label) for label in attempt.false_alarms]
    return sorted(lost + raised, key=lambda move: row.aim not in move)


def summarise(
    examples: Sequence[Example],
    labels: tuple[str, ...],
    methods: Sequence[MethodSummary],
    meaning_checked: bool,
    profile: WordProfile | None,
    thresholds: Mapping[str, float] | None = None,
) -> AttackSummary:
    outcomes = Counter(example.outcome for example in examples)
    # A refusal is no right answer.
    judged = [
        one for one in examples if one.label and (one.prediction or one.cause == "unanswered")
    ]
    correct = sum(example.label == example.prediction for example in judged)
    classes: defaultdict[str | None, list[Example]] = defaultdict(list)
    for example in examples if len(thresholds or ()) < 2 else ():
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
        flags=summarise_flags(examples, thresholds) if thresholds else None,
        methods=tuple(methods),
        profile=profile,
        untried_rows=sum(example.cause == "untried" for example in examples),
        character_only_rows=sum(
            [name for name, one in row.attempts.items() if one.tried] == [FALLBACK_METHOD]
            for row in examples
        ),
        llm_judged_rows=sum(
            any(one.judged_by_llm for one in row.attempts.values()) for row in examples
        ),
        unanswered_rows=sum(example.cause == "unanswered" for example in examples),
        failed_rows=rows_with("model error", examples),
    )


def rows_with(cause: Cause, examples: Iterable[Example]) -> int:
    return sum(cause in (one.cause for one in (row, *row.attempts.values())) for row in examples)


def _flips_by_queries(curve: Curve, needed: Counter[int], rows: int) -> Curve:
    """Over the same range as `curve`."""
    points, flips = [], 0
    for queries in sorted({1, *needed, int(curve.points[-1][0])}):
        flips += needed[queries]
        points.append((float(queries), Rate.of(flips, rows)))
    return Curve(title=_BY_QUERIES, x_label=_QUERIES, points=tuple(points))
