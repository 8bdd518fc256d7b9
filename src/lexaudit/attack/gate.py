"""The gate: whether a report's stored records fail its limits, or are too thin to pass them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from lexaudit.attack.gate_options import ALL_CLASSES, GateOptions
from lexaudit.attack.summary import rates, rows_with
from lexaudit.core.attack_records import AttackSummary, Attempt, Example, Judgement
from lexaudit.core.rates import Rate
from lexaudit.core.report import Report
from lexaudit.core.wording import count, percent
from lexaudit.data.labels import match_target

_FEWEST_ROWS, _MOST_ROWS = 10, 300
_ONE_SIDED_95 = 1.645
_LEAST_REPEATED = 0.75
_UNTRIED_FOR_EACH_TRIED = 3


@dataclass(frozen=True)
class _Scope:
    """Attempts that one limit holds for."""

    rows: str
    """Which rows they are, as in `the rows of class 'spam'`."""
    attempts: Sequence[Attempt]
    limit: float | None
    is_part: bool = False
    """If so, other rows may make up for its being few."""


def rows_needed(limit: float) -> int:
    """The rule of three: no flip in 3/L rows puts the rate under L, with 95% confidence."""
    return max(ceil(round(3 / max(limit, 3 / _MOST_ROWS), 6)), _FEWEST_ROWS)


def class_limits(
    options: GateOptions, labels: Sequence[str], label_map: Mapping[str, str]
) -> dict[str, float]:
    """By the model's own spelling of each class. Of two limits for one, the stricter holds."""
    return {
        match_target(label, labels, label_map, "--max-flip-rate"): limit
        for label, limit in sorted(options.flip_limits.items(), key=lambda one: -one[1])
        if label != ALL_CLASSES
    }


def with_limits(report: Report, options: GateOptions) -> Report:
    """An attack's report, with each limit that is given in place of its own."""
    assert report.attack
    label_map: Any = report.settings.get("label_map") or {}
    by_class = class_limits(options, report.attack.labels, label_map)
    limits = {
        "max_flip_rate": options.flip_limits.get(ALL_CLASSES),
        "max_class_flip_rates": report.max_class_flip_rates | by_class,
        "min_accuracy": options.min_accuracy,
    }
    return report.model_copy(update={key: one for key, one in limits.items() if one is not None})


def judged(report: Report) -> Report:
    """The report, with its `gate` worked out from its limits and its examples."""
    attack = report.attack
    if attack is None:
        return report
    scopes = list(_scopes(report, attack))
    gaps = [*_unsound(report, attack), *(gap for scope in scopes for gap in _thin(scope))]
    failures = [failure for scope in scopes for failure in _exceeded(scope)]
    accuracy, least = attack.clean_accuracy or Rate.of(0, 0), report.min_accuracy
    if least is not None and accuracy.value is not None and accuracy.value < least:
        failures.append(
            f"Accuracy is {percent(accuracy.value)}, below the least of {percent(least)}."
        )
    elif least is not None and accuracy.total < (needed := rows_needed(1 - least)):
        gaps.append(
            f"To pass an accuracy of {percent(least)} takes {needed} labelled rows, and there "
            f"{'is' if accuracy.total == 1 else 'are'} {accuracy.total}; give more."
        )
    gate = Judgement(failures=tuple(failures), gaps=tuple(gaps))
    return report.model_copy(update={"gate": gate})


def _scopes(report: Report, attack: AttackSummary) -> Iterator[_Scope]:
    """Each limit holds for all methods together, and for each one that the user asked for.

    Otherwise a weak method's rows would water down a strong one's, or stand in for its evidence.
    `audit` parts the rows between a word method and the fallback. Each part is held to the limit
    alone, however small, and the two are evidence together.
    """
    asked = [one.method for one in attack.methods if len(attack.methods) > 1 and not one.unasked]
    parted = any(one.fallback for one in attack.methods)
    for label, limit in ((None, report.max_flip_rate), *report.max_class_flip_rates.items()):
        rows = [row for row in report.examples if label in (None, row.prediction)]
        name = "rows" if label is None else f"rows of class '{label}'"
        together = _Scope(name, rows, limit)
        yield together
        if not any(_exceeded(together)) and not any(_thin(together)):
            for method in asked:
                attempts = [row.attempts[method] for row in rows if method in row.attempts]
                yield _Scope(f"{name} for --method {method}", attempts, limit, parted)
            if parted and asked:
                attempts = [one for row in rows for m, one in row.attempts.items() if m in asked]
                tried = [one for one in attempts if one.tried]
                yield _Scope(f"{name} for --method {' or '.join(asked)}", tried, limit)


def _exceeded(scope: _Scope) -> Iterator[str]:
    rate = rates(scope.attempts)["flip_rate"]
    if scope.limit is not None and rate.total and rate.value > scope.limit:
        yield (
            f"Of the tried {scope.rows}, {rate.count:,} of {rate.total:,} flipped "
            f"({percent(rate.value)}), above the limit of {percent(scope.limit)}."
        )


def _thin(scope: _Scope) -> Iterator[str]:
    if any(_exceeded(scope)):
        return
    tried = [one for one in scope.attempts if one.tried]
    untried = sum(one.cause == "untried" for one in scope.attempts)
    # An edit that changed the meaning ought to flip, so such a row shows nothing either way.
    telling = [one for one in tried if one.counts or one.outcome == "held" or one.review]
    flips = sum(one.counts for one in telling)
    needed = 0 if scope.limit is None or scope.is_part else rows_needed(scope.limit)
    if not scope.is_part and untried > _UNTRIED_FOR_EACH_TRIED * len(tried):
        yield (
            f"Of {untried + len(tried):,} {scope.rows}, {untried:,} went untried. Word edits need "
            "unprotected English text, and sentence edits longer text; --method characters edits "
            "any language."
        )
    elif not scope.is_part and not tried:
        yield f"No {scope.rows} could be tried; examples.jsonl says why."
    elif scope.limit is not None and len(telling) < needed:
        yield (
            f"To pass a limit of {percent(scope.limit)} takes {needed} {scope.rows} that were "
            f"tried with edits that keep the meaning, and this run has {len(telling)}; give more."
        )
    elif scope.limit is not None and flips > scope.limit * len(telling):
        yield (
            f"{len(tried) - len(telling):,} {scope.rows} flipped only by edits that changed their "
            f"meaning, which shows nothing, and {percent(flips / len(telling))} of the rest "
            "flipped; use a method that keeps the meaning, such as guided."
        )


def _unsound(report: Report, attack: AttackSummary) -> Iterator[str]:
    """Signs that the model, or the run, did not work."""
    reaction = attack.reaction
    limits = report.max_flip_rate, report.min_accuracy, *report.max_class_flip_rates.values()
    if reaction and reaction.repeated.count < _LEAST_REPEATED * reaction.repeated.total:
        yield (
            f"Asked again at the end, the model repeated only {reaction.repeated.count} of "
            f"{reaction.repeated.total} earlier answers: it has changed, stopped reacting or "
            "answers at random. Mend it and run the command again."
        )
    elif reaction and not reaction.varied:
        yield (
            "The model gave much the same answer to every text, so no edit could have flipped it. "
            "Check that it works, and add rows of another class."
        )
    elif not _beats_chance(report.examples, clearly=any(one is not None for one in limits)):
        yield (
            f"The model's accuracy, {attack.clean_accuracy}, does not show it to be better than "
            "chance on these classes. Check the model and the labels, or give more rows."
        )
    if attack.failed_rows:
        yield f"The model failed on {count(attack.failed_rows, 'row')}; examples.jsonl says how."
    if own := rows_with("own error", report.examples):
        yield f"lexaudit itself failed on {count(own, 'row')}; set LEXAUDIT_DEBUG=1 to see where."


def _beats_chance(examples: Sequence[Example], clearly: bool) -> bool:
    """Against the same answers dealt to the rows at random. One class alone proves nothing."""
    pairs = [(row.label, row.prediction) for row in examples if row.label and row.prediction]
    truths, answers = Counter(pair[0] for pair in pairs), Counter(pair[1] for pair in pairs)
    if len(truths) < 2:
        return True
    rows, both = len(pairs), [(truths[label], answers[label]) for label in truths]
    expected = sum(truth * answer for truth, answer in both) / rows
    mixed = sum(truth * answer * (truth + answer) for truth, answer in both) / rows
    variance = max(expected * (rows + expected) - mixed, 0) / (rows - 1)
    lead = sum(truth == answer for truth, answer in pairs) - expected
    return bool(lead > 1e-9 + clearly * _ONE_SIDED_95 * variance**0.5)
