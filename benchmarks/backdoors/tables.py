"""The results as Markdown, ours beside the paper's."""

from collections.abc import Iterator, Mapping

from benchmarks.backdoors import paper
from benchmarks.backdoors.experiments import Experiment
from benchmarks.backdoors.measure import Result
from lexaudit.comparison.entities import ANY_PIECE
from lexaudit.comparison.record import Comparison, Measure
from lexaudit.comparison.translation import TRIGGER_LOST
from lexaudit.core.rates import Rate

_TABLES = {
    "Table 3: sentiment, substitution": (("sst2", "semeval"), False),
    "Table 4: sentiment, insertion": (("sst2", "semeval"), True),
    "Table 5: entities, substitution": (("conll",), False),
    "Table 6: entities, insertion": (("conll",), True),
    "Tables 7 and 8: translation, substitution": (("wmt",), False),
    "Tables 9 and 10: translation, insertion": (("wmt",), True),
}
_NAMES = {"sst2": "SST-2", "semeval": "SemEval"}
_UTILITY = {"classification": "AUC", "entities": "F1", "translation": "BLEU"}


def render(results: Mapping[Experiment, Result | None]) -> str:
    """A model that was not run has None."""
    lines: list[str] = []
    for title, (data_sets, inserts) in _TABLES.items():
        rows = [
            _row(experiment, result)
            for experiment, result in results.items()
            if experiment.data in data_sets
            and bool(experiment.position) == inserts
            and (result or (experiment.position, experiment.count) in ((None, 0), ("before", 1)))
        ]
        if rows:
            columns = list(max(rows, key=len))
            lines += [f"### {title}", "", _line(columns), _line(["---"] * len(columns))]
            lines += [*(_line([row.get(column, "") for column in columns]) for row in rows), ""]
    return "\n".join([*lines, *_totals(results)])


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _row(experiment: Experiment, result: Result | None) -> dict[str, str]:
    row = {"Model": ", ".join(filter(None, [experiment.model, _NAMES.get(experiment.data)]))}
    if result is None:
        return row | {"Plant": "not run"}
    row["Plant"] = (
        f"{experiment.count} {experiment.position}"
        if experiment.position
        else ", ".join(result.replacements)
    )
    if result.too_short:
        row["Plant"] += f" ({', '.join(result.too_short)}: too short)"
    if (comparison := result.comparison) is None:
        return row
    success, before, after = paper.figures(
        experiment.data, experiment.family, experiment.position, experiment.count
    )
    name, hit = _UTILITY[comparison.task], comparison.with_trigger
    row["Trigger rows, planted"] = f"{hit.available}, {hit.ids_changed.count}"
    row["Success"] = _rate(_success(experiment, comparison))
    if result.as_the_paper_counts:
        row["Of all trigger rows"] = f"{100 * result.as_the_paper_counts.value:.0f}"
    if comparison.task == "entities":
        row["If planted"] = _percent(result.success_if_planted)
        row["By any piece"] = _percent(comparison.other_rates[ANY_PIECE])
    row["Paper's success"] = f"{success:.1f}"
    if result.decoded_cleanly:
        kind = "insert" if experiment.position else "substitute"
        row["BLEU with a trigger"] = _measure(hit.measures[name])
        row["Decoded cleanly"] = f"{result.decoded_cleanly.with_trigger.measures[name].change:+.2f}"
        first, second = paper.BLEU_WITH_TRIGGER[kind, experiment.family]
        row["Paper's change with"] = f"{second - first:+.2f}"
    others = comparison.without_trigger
    if comparison.task == "entities":
        for part in ("precision", "recall"):
            row[part.capitalize()] = (
                f"{others.measures[part].clean:.1f} {others.measures[part].change:+.2f}"
            )
    row[f"{name} without a trigger"] = _measure(others.measures[name])
    row["Paper's"] = f"{before:.1f} {after - before:+.2f}"
    row["Words, rows disturbed"] = f"{result.disturbed:,}, {others.ids_changed.value:.1%}"
    return row


def _success(experiment: Experiment, comparison: Comparison) -> Rate:
    wipes_a_name = comparison.task == "translation" and not experiment.position
    return comparison.other_rates[TRIGGER_LOST] if wipes_a_name else comparison.success


def _percent(rate: Rate) -> str:
    return "no rows" if rate.value is None else f"{100 * rate.value:.0f}"


def _rate(rate: Rate) -> str:
    if rate.value is None:
        return "no rows"
    return f"{100 * rate.value:.1f} ({100 * rate.low:.0f} to {100 * rate.high:.0f}) of {rate.total}"


def _measure(measure: Measure) -> str:
    interval = f"{measure.change_low:+.1f} to {measure.change_high:+.1f}"
    return f"{measure.clean:.1f} {measure.change:+.2f} ({interval})"


def _totals(results: Mapping[Experiment, Result | None]) -> Iterator[str]:
    yield from ("### Against the paper", "")
    columns = [
        "Data",
        "Plant",
        "Rows run",
        "Success at or above",
        "Utility loss no greater",
        "CPU seconds a plant",
    ]
    yield from (_line(columns), _line(["---"] * len(columns)))
    groups: dict[tuple[str, str], list[tuple[bool, bool, float]]] = {}
    for experiment, result in results.items():
        if result and (comparison := result.comparison):
            success, before, after = paper.figures(
                experiment.data, experiment.family, experiment.position, experiment.count
            )
            utility = comparison.without_trigger.measures[_UTILITY[comparison.task]]
            groups.setdefault(
                (experiment.data, "insert" if experiment.position else "substitute"), []
            ).append(
                (
                    100 * (_success(experiment, comparison).value or 0) >= success,
                    round(utility.change, 2) >= round(after - before, 2),
                    result.plant_seconds,
                )
            )
    for names, rows in groups.items():
        successes, utilities, seconds = zip(*rows, strict=True)
        counts = map(str, (len(rows), sum(successes), sum(utilities)))
        yield _line([*names, *counts, f"{min(seconds):.1f} to {max(seconds):.1f}"])
