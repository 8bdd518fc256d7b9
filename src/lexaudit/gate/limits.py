"""The gate: a report's limits and stored rows, as a list of checks."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, inf
from typing import Any

from lexaudit.core.attack_records import AttackSummary, SkipCause
from lexaudit.core.checks import Check, Gate, Status
from lexaudit.core.edits import VARIATION
from lexaudit.core.rates import Rate
from lexaudit.core.report import Report
from lexaudit.core.wording import count, percent
from lexaudit.data.labels import match_target
from lexaudit.gate import trials
from lexaudit.gate.estimate import Estimator
from lexaudit.gate.flags import FlagChange
from lexaudit.gate.one_limit import FEWEST_ROWS, LimitTest, rows_needed
from lexaudit.gate.options import ALL_CLASSES, GateOptions
from lexaudit.gate.sample import estimator_for
from lexaudit.gate.soundness import unsound
from lexaudit.gate.trials import RowEvidence

_UNTRIED_FOR_EACH_TRIED = 3
_ADVERSARIES = {"evasion", "characters"}
_WHY_UNTRIED: dict[SkipCause | None, str] = {
    "untried": "Word edits need English text outside --protect, sentence edits longer text, and "
    "paraphrases a line in --rewordings, or --llm to write one; --method variations and "
    "--method characters edit any language.",
    "unanswered": "The model gave no answer for most; check the prompt and --labels.",
    "noise": "Make the model answer one text alike each time, as with a temperature of 0.",
    "other label": "A row's search aims at its nearest threshold; to aim every row at one label, "
    "name only that one with --flag-at.",
}


@dataclass(frozen=True)
class _Scope:
    """Rows that a limit holds for."""

    rows: str
    """Which they are, as in `rows of class 'spam'`."""
    trials: Sequence[RowEvidence]
    flip: str = "flip"
    needs_own_evidence: bool = True
    """If not, it can stop a pass by its rate, but not by having few rows."""


def limit_keys(
    options: GateOptions,
    labels: Sequence[str],
    label_map: Mapping[str, str],
    flags: Sequence[str] = (),
) -> dict[str, float]:
    """The limits on some of the rows, under the report's names. Of two for one, the stricter holds.

    A name is a class or a kind of flip from `labels`, a `FlagChange`'s key, or `variation:NAME`.
    """

    def key(given: str) -> str:
        if given.lower().startswith(VARIATION) and given not in labels:
            return VARIATION + given[len(VARIATION) :].strip().lower()
        if flags:
            return FlagChange.named(given, labels, flags, label_map).key
        return match_target(given, labels, label_map, "--max-flip-rate")

    loosest_first = sorted(options.flip_limits.items(), key=lambda one: -one[1])
    return {key(given): limit for given, limit in loosest_first if given != ALL_CLASSES}


def with_limits(report: Report, options: GateOptions) -> Report:
    """An attack's report, with each limit that is given in place of its own."""
    attack = report.attack
    assert attack
    label_map: Any = report.settings.get("label_map") or {}
    flags = [*attack.flags.thresholds] if attack.flags else []
    by_key = limit_keys(options, [*attack.labels, *attack.by_kind], label_map, flags)
    limits = {
        "max_flip_rate": options.flip_limits.get(ALL_CLASSES),
        "max_class_flip_rates": report.max_class_flip_rates | by_key,
        "min_accuracy": options.min_accuracy,
    }
    return report.model_copy(update={key: one for key, one in limits.items() if one is not None})


def gated(report: Report, estimator: Estimator | None = None) -> Report:
    """The report, with its `gate` worked out from its limits and its rows."""
    attack = report.attack
    if attack is None:
        return report
    estimator = estimator or estimator_for(attack, report.examples, report.marks)
    checks = [*Gate.of("the model and the run work", gaps=unsound(report, attack)).checks]
    overall = _tests(report, attack, None, estimator)
    checks.append(_flip_check("flip rate", overall, report.max_flip_rate))
    untried_classes, unjudged = list(_untried_classes(report)), list(_left_unjudged(report))
    if report.max_flip_rate is not None and untried_classes:
        checks += Gate.of("every class was tried", gaps=untried_classes[:1]).checks
    if unjudged and (report.max_flip_rate is not None or report.max_class_flip_rates):
        checks += Gate.of("every flip has a chance", gaps=unjudged).checks
    if unfit := list(_unfit_methods(report, attack)):
        checks += Gate.of("the methods suit the limits", gaps=unfit).checks
    checks += [
        _flip_check(f"flip rate: {key}", _tests(report, attack, key, estimator), limit)
        for key, limit in report.max_class_flip_rates.items()
    ]
    if report.min_accuracy is not None:
        checks.append(_accuracy_check(attack.clean_accuracy or Rate.of(0, 0), report.min_accuracy))
    lowest = None
    if not (untried_classes or unjudged or any(unsound(report, attack, limited=True))):
        lowest = _lowest_passing_limit(overall)
    attack = attack.model_copy(update={"lowest_passing_limit": lowest})
    return report.model_copy(update={"gate": Gate(checks=tuple(checks)), "attack": attack})


_Tests = Sequence[tuple[_Scope, LimitTest]]


def _tests(report: Report, attack: AttackSummary, key: str | None, estimator: Estimator) -> _Tests:
    """A limit holds for all methods together, and for each main one.

    Otherwise a weak method's rows would water down a strong one's, or stand in for its evidence.
    The methods that `audit` chooses share the rows out, so they are evidence only together.
    """
    scopes = list(_scopes(report, attack, key))
    main = [one.method for one in attack.methods if not one.unasked]
    if len(attack.methods) > 1 and not (key or "").startswith(VARIATION):
        named = bool(report.settings.get("method"))
        for methods in [[one] for one in main] + [main] * (1 < len(main) < len(attack.methods)):
            own_evidence = named or methods == main
            scopes += _scopes(report, attack, key, methods, own_evidence)
    return [(scope, LimitTest(scope.trials, estimator)) for scope in scopes]


def _scopes(
    report: Report,
    attack: AttackSummary,
    key: str | None,
    methods: Collection[str] = (),
    own_evidence: bool = True,
) -> Iterator[_Scope]:
    rows, by = report.examples, f" for --method {' or '.join(methods)}" if methods else ""
    if key is None:
        yield _Scope(f"rows{by}", trials.of_all(rows, methods), "flip", own_evidence)
    elif key.startswith(VARIATION) and key not in attack.labels:
        name = key.removeprefix(VARIATION)
        yield _Scope(f"rows for the variation '{name}'", trials.of_cause(rows, name))
    elif attack.flags:
        change = FlagChange.stored(key)
        for aimed in (False, True):
            some = list(change.trials(rows, methods, aimed))
            yield _Scope(change.rows + by, some, change.verb, own_evidence)
    elif key in attack.by_kind:
        some = trials.of_kind(rows, key, methods)
        yield _Scope(f"rows where '{key}' can happen{by}", some, "flip that way", own_evidence)
    else:
        some = trials.of_class(rows, key, methods)
        yield _Scope(f"rows of class '{key}'{by}", some, "flip", own_evidence)


def _flip_check(name: str, tests: _Tests, limit: float | None) -> Check:
    def check(status: Status, sentence: str) -> Check:
        return Check(name=name, status=status, sentence=sentence)

    for scope, test in tests:
        if limit is not None and test.fails(limit):
            return check("failed", f"{_figure(scope, test)}, above the limit of {percent(limit)}.")
    if untried := next(filter(None, (_untried(scope) for scope, _ in tests)), None):
        return check("incomplete", untried)
    if limit is None:
        return check("skipped", "No --max-flip-rate was set.")
    for scope, test in tests:
        if _least_limit(scope, test) > limit:
            return check(
                "incomplete",
                f"{_figure(scope, test)}, but the true rate could be as high as "
                f"{percent(test.top)}, so the limit of {percent(limit)} is not shown to hold. "
                + test.what_would_settle(limit),
            )
    scope, test = tests[0]
    return check(
        "passed",
        f"{_figure(scope, test)}. The top of the interval, {percent(test.top)}, is within "
        f"the limit of {percent(limit)}.",
    )


def _figure(scope: _Scope, test: LimitTest) -> str:
    rate = test.rate
    return f"Of the {scope.rows} that were tried, {rate.tally} {scope.flip} ({percent(rate.value)})"


def _least_limit(scope: _Scope, test: LimitTest) -> float:
    if not scope.needs_own_evidence:
        return test.rate.value or 0.0
    return test.top if test.has_enough_rows else inf


def _lowest_passing_limit(tests: _Tests) -> float | None:
    lowest = max(_least_limit(*one) for one in tests)
    if lowest > 1 or any(_untried(scope) for scope, _ in tests):
        return None
    return ceil(1000 * lowest) / 1000


def _untried(scope: _Scope) -> str | None:
    """Why too few of these rows were edited for their rate to stand for the rest."""
    tried = sum(one.tried for one in scope.trials)
    causes = Counter(one.skipped_as for one in scope.trials if one.skipped_as in _WHY_UNTRIED)
    if not scope.needs_own_evidence:
        return None
    if causes.total() > _UNTRIED_FOR_EACH_TRIED * tried:
        return (
            f"Of {causes.total() + tried:,} {scope.rows}, {causes.total():,} went untried. "
            + _WHY_UNTRIED[causes.most_common(1)[0][0]]
        )
    return None if tried else f"No {scope.rows} could be tried; examples.jsonl says why."


def _untried_classes(report: Report) -> Iterator[str]:
    """The overall rate says nothing of a class that has dropped out of it."""
    by_class = defaultdict(list)
    for row in report.examples:
        if row.method:
            by_class[row.prediction].append(row)
    for name, rows in by_class.items() if len(by_class) > 1 else ():
        scope = _Scope(f"rows of class '{name}'", trials.of_all(rows))
        if len(rows) >= FEWEST_ROWS and (reason := _untried(scope)):
            yield reason


def _unfit_methods(report: Report, attack: AttackSummary) -> Iterator[str]:
    """Why the methods that ran could pass a limit that the model does not meet."""
    ran, keys = {one.method for one in attack.methods}, report.max_class_flip_rates
    limits_evasions = attack.flags and any(key.startswith("evasions") for key in keys)
    if limits_evasions and attack.judge.threat == "adversary" and not ran & _ADVERSARIES:
        yield (
            "Evasions are limited, but none of the methods disguises words as an adversary would. "
            "Add --method evasion, or give --threat everyday to test honest users only."
        )
    is_limited = report.max_flip_rate is not None or keys
    if is_limited and ran == {"paraphrase"} and attack.untried_rows > attack.flip_rate.total:
        yield (
            f"Only {count(attack.flip_rate.total, 'row')} had rewordings, and they need not be "
            f"like the {attack.untried_rows:,} that had none. Add rewordings for those, give --llm "
            "to have them written, or add another --method."
        )


def _left_unjudged(report: Report) -> Iterator[str]:
    flips = (flip for row in report.examples for _, flip in row.all_flips() if not flip.review)
    if left_out := sum(
        one.doubtful and one.judgement.source == "earlier version" for one in flips if one.judgement
    ):
        yield (
            f"An earlier version made this report, and left {count(left_out, 'flip')} out of the "
            "rate that may be real. Run `lexaudit review` on it with --judge-again."
        )


def _accuracy_check(accuracy: Rate, least: float) -> Check:
    value, low = accuracy.value, accuracy.low or 0.0
    status: Status = "passed"
    sentence = f"Accuracy is {percent(value)}, and at least the {percent(least)} that is asked for."
    if value is not None and value < least:
        status = "failed"
        sentence = f"Accuracy is {percent(value)}, below the least of {percent(least)}."
    elif value is None or low < least:
        rows = rows_needed(1 - least, 1 - (value or 1.0))
        status, sentence = (
            "incomplete",
            (
                f"Accuracy is {percent(value)} on {count(accuracy.total, 'labelled row')}, but "
                "the true "
                f"figure could be as low as {percent(low)}, below the least of {percent(least)}. "
            ),
        )
        if rows:
            sentence += f"At this accuracy, {max(rows - accuracy.total, 1):,} more would pass it."
        else:
            sentence += "No number of rows would settle that; lower --min-accuracy."
    return Check(name="accuracy", status=status, sentence=sentence)
