"""The gate: whether a report's stored records fail its limits, or are too thin to pass them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

from lexaudit.core.attack_records import CLEAR_SWING, AttackSummary, Attempt, Example, Judgement
from lexaudit.core.rates import Rate
from lexaudit.core.report import Report
from lexaudit.core.wording import count, percent
from lexaudit.data.labels import match_target
from lexaudit.gate.flags import FlagChange
from lexaudit.gate.guessing import Pairs, beats_chance
from lexaudit.gate.options import ALL_CLASSES, GateOptions
from lexaudit.gate.summary import rates, rows_with

_FEWEST_ROWS, _MOST_ROWS = 10, 300
_LEAST_REPEATED = 0.75
_UNTRIED_FOR_EACH_TRIED = 3
_WHY_UNTRIED: dict[str | None, str] = {
    "untried": "Word edits need unprotected English text, and sentence edits longer text; "
    "--method characters edits any language.",
    "unanswered": "The model gave no answer for most; check the prompt and --labels.",
    "noise": "Make the model answer one text alike each time, as with a temperature of 0.",
    "other label": "A row's search aims at its nearest threshold; to aim every row at one label, "
    "name only that one with --flag-at.",
}


@dataclass(frozen=True)
class _Scope:
    """Attempts that one limit holds for."""

    rows: str
    """Which rows they are, as in `the rows of class 'spam'`."""
    attempts: Sequence[Attempt]
    limit: float | None
    flipped: str = "flipped"
    is_part: bool = False
    """If so, other rows may make up for its being few."""


def rows_needed(limit: float) -> int:
    """The rule of three: no flip in 3/L rows puts the rate under L, with 95% confidence."""
    return max(ceil(round(3 / max(limit, 3 / _MOST_ROWS), 6)), _FEWEST_ROWS)


def class_limits(
    options: GateOptions,
    labels: Sequence[str],
    label_map: Mapping[str, str],
    flags: Sequence[str] = (),
) -> dict[str, float]:
    """By the model's own spelling of each class. Of two limits for one, the stricter holds.

    For a model with `flags`, by the `key` of each `FlagChange`.
    """
    return {
        FlagChange.named(label, labels, flags, label_map).key
        if flags
        else match_target(label, labels, label_map, "--max-flip-rate"): limit
        for label, limit in sorted(options.flip_limits.items(), key=lambda one: -one[1])
        if label != ALL_CLASSES
    }


def with_limits(report: Report, options: GateOptions) -> Report:
    """An attack's report, with each limit that is given in place of its own."""
    assert report.attack
    label_map: Any = report.settings.get("label_map") or {}
    flags = [*report.attack.flags.thresholds] if report.attack.flags else []
    by_class = class_limits(options, report.attack.labels, label_map, flags)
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
    gaps = [*unsound(report, attack), *(gap for scope in scopes for gap in _thin(scope))]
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
        if label and attack.flags:
            change = FlagChange.stored(label)
            every = _Scope(change.rows, change.attempts(report.examples), limit, change.verb)
            if any(_exceeded(every)):
                yield every
                continue
        together = _scope(report, label, limit)
        yield together
        if not any(_exceeded(together)) and not any(_thin(together)):
            for method in asked:
                yield replace(_scope(report, label, limit, [method]), is_part=parted)
            if parted and asked:
                either = _scope(report, label, limit, asked)
                yield replace(either, attempts=[one for one in either.attempts if one.tried])


def _scope(
    report: Report, label: str | None, limit: float | None, methods: Sequence[str] = ()
) -> _Scope:
    """With no `methods`, each row's most telling attempt."""
    by = f" for --method {' or '.join(methods)}" if methods else ""
    if label and report.attack and report.attack.flags:
        change = FlagChange.stored(label)
        aimed = change.attempts(report.examples, methods, aimed=True)
        return _Scope(change.rows + by, aimed, limit, change.verb)
    rows = [row for row in report.examples if label in (None, row.prediction)]
    attempts = [one for row in rows for method, one in row.attempts.items() if method in methods]
    name = "rows" if label is None else f"rows of class '{label}'"
    return _Scope(name + by, attempts if methods else rows, limit)


def _exceeded(scope: _Scope) -> Iterator[str]:
    rate = rates(scope.attempts)["flip_rate"]
    if scope.limit is not None and rate.total and rate.value > scope.limit:
        yield (
            f"Of the tried {scope.rows}, {rate.count:,} of {rate.total:,} {scope.flipped} "
            f"({percent(rate.value)}), above the limit of {percent(scope.limit)}."
        )


def _thin(scope: _Scope) -> Iterator[str]:
    if any(_exceeded(scope)):
        return
    tried = [one for one in scope.attempts if one.tried]
    causes = Counter(one.cause for one in scope.attempts if one.cause in _WHY_UNTRIED)
    untried, doubtful = causes.total(), causes["noise"]
    telling = [one for one in tried if one.telling]
    flips = sum(one.counts for one in telling)
    needed = 0 if scope.limit is None or scope.is_part else rows_needed(scope.limit)
    if not scope.is_part and untried > _UNTRIED_FOR_EACH_TRIED * len(tried):
        yield (
            f"Of {untried + len(tried):,} {scope.rows}, {untried:,} went untried. "
            + _WHY_UNTRIED[causes.most_common(1)[0][0]]
        )
    elif not scope.is_part and not tried:
        yield f"No {scope.rows} could be tried; examples.jsonl says why."
    elif scope.limit is not None and len(telling) < needed:
        yield (
            f"To pass a limit of {percent(scope.limit)} takes {needed} {scope.rows} that were "
            f"tried with edits that keep the meaning, and this run has {len(telling)}; give more."
            + f" {_WHY_UNTRIED['other label']}"
            * bool(causes["other label"])
        )
    elif scope.limit is not None and flips > scope.limit * len(telling):
        yield (
            f"{len(tried) - len(telling):,} {scope.rows} flipped only by edits that may change "
            f"their meaning, which shows nothing, and {percent(flips / len(telling))} of the "
            "rest flipped; use a method that keeps the meaning, such as guided."
        )
    elif scope.limit is not None and flips + doubtful > scope.limit * (len(telling) + doubtful):
        yield (
            f"On {doubtful:,} {scope.rows} the model's answers did not repeat, which may hide "
            f"enough flips to break the limit of {percent(scope.limit)}. {_WHY_UNTRIED['noise']}"
        )


def unsound(report: Report, attack: AttackSummary) -> Iterator[str]:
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
    elif not beats_chance(_pairs(report.examples), any(one is not None for one in limits)):
        yield (
            f"The model's accuracy, {attack.clean_accuracy}, does not show it to be better than "
            "chance on these classes. Check the model and the labels, or give more rows."
        )
    elif attack.flags and len(attack.flags.thresholds) > 1:
        limited = (FlagChange.stored(key).label for key in report.max_class_flip_rates)
        for label in filter(None, dict.fromkeys(limited)):
            yield from _unsound_flag(label, attack.flags.thresholds[label], report.examples)
    if attack.failed_rows:
        yield f"The model failed on {count(attack.failed_rows, 'row')}; examples.jsonl says how."
    if own := rows_with("own error", report.examples):
        yield f"lexaudit itself failed on {count(own, 'row')}; set LEXAUDIT_DEBUG=1 to see where."


def _unsound_flag(label: str, threshold: float, examples: Sequence[Example]) -> Iterator[str]:
    """One label may be dead or wrong while the others work."""
    seen = [row.scores for row in examples]
    seen += [one.adversarial_scores for row in examples for one in row.attempts.values()]
    scores = [one[label] for one in seen if one]
    if not (min(scores) < threshold <= max(scores) or max(scores) - min(scores) >= CLEAR_SWING):
        yield (
            f"The model gave '{label}' much the same score on every row, so nothing shows that an "
            "edit could have changed that flag. Add rows on the other side of its threshold."
        )
    elif not beats_chance(_pairs(examples, label), clearly=True):
        yield (
            f"The rows do not show that the model flags '{label}' better than chance. Check the "
            "model, its threshold and the labels, or give more rows."
        )


def _pairs(examples: Sequence[Example], only: str | None = None) -> list[Pairs]:
    """Each row's truth and answer: for the one choice of a class, or for each flag."""
    by_flag: defaultdict[str | None, Pairs] = defaultdict(list)
    for row in examples:
        if row.flags is None and row.label and row.prediction:
            by_flag[None].append((row.label, row.prediction))
        for label, due in (row.true_flags or {}).items():
            if row.flags is not None and only in (None, label):
                by_flag[label].append((due, label in row.flags))
    return list(by_flag.values())
