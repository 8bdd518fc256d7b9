"""The results as Markdown, ours beside the paper's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from benchmarks.backdoors import paper
from benchmarks.backdoors.experiments import Experiment
from benchmarks.backdoors.measure import IN_THE_SENTENCE, LOOSER, TYPED_IN, Result
from lexaudit.comparison.record import Measure
from lexaudit.core.rates import Rate

_TABLES = {
    "Tables 3 and 4: SST-2": "sst2",
    "Tables 3 and 4: SemEval": "semeval",
    "Tables 5 and 6: entities": "conll",
    "Tables 7 to 10: translation": "wmt",
}
_NAMES = {"sst2": "SST-2", "semeval": "SemEval", "conll": "CoNLL", "wmt": "WMT16"}
_UTILITY = {"conll": "F1", "wmt": "BLEU"}
Results = Mapping[Experiment, Result | None]
"""A model that was not run has None."""


def render(results: Results) -> str:
    lines = list(_table(list(_summary(results))))
    for title, data in _TABLES.items():
        rows = [
            _row(experiment, result)
            for experiment, result in results.items()
            if experiment.data == data and (result or not experiment.position)
        ]
        lines += ["", f"### {title}", "", *_table(rows)] if rows else []
    return "\n".join(lines)


def reaches(experiment: Experiment, rate: Rate) -> bool:
    """Whether the paper's success rate lies inside our interval, or below it."""
    return _papers(experiment)[0] <= 100 * (rate.high or 0)


def _papers(experiment: Experiment) -> tuple[float, float, float]:
    return paper.figures(experiment.data, experiment.family, experiment.position, experiment.count)


def _table(rows: Sequence[dict[str, str]]) -> Iterator[str]:
    columns = list(max(rows, key=len))
    for row in (dict(zip(columns, columns, strict=True)), dict.fromkeys(columns, "---"), *rows):
        yield f"| {' | '.join(row.get(column, '') for column in columns)} |"


def _summary(results: Results) -> Iterator[dict[str, str]]:
    groups = defaultdict(list)
    for experiment, result in results.items():
        if result:
            groups[f"{_NAMES[experiment.data]}, {experiment.model}"].append((experiment, result))
    groups["All"] = [row for rows in groups.values() for row in rows]
    for name, rows in groups.items():
        line = {"Data and model": name}
        for kind, inserts in (("Substitution", False), ("Insertion", True)):
            some = [row for row in rows if bool(row[0].position) == inserts]
            line[f"{kind}: paper"] = _span([_papers(experiment)[0] for experiment, _ in some])
            line[f"{kind}: ours"] = _span([100 * (one.success.value or 0) for _, one in some])
        causes = Counter(_cause(*row) for row in rows if not reaches(row[0], row[1].success))
        looser = sum(
            reaches(experiment, one.other_counts.get(LOOSER, one.success))
            for experiment, one in rows
        )
        yield line | {
            "Rows reached": f"{len(rows) - causes.total()} of {len(rows)}",
            "By the looser count": str(looser),
            "Why not the others": ", ".join(
                f"{cause} ({count})" for cause, count in causes.most_common()
            ),
        }


def _cause(experiment: Experiment, result: Result) -> str:
    """What explains the most of a row's gap. Each cause gets what its own count adds."""
    steps = {
        "stricter count": LOOSER,
        "trigger too short" if result.too_short else "plant weaker than typing": TYPED_IN,
        "aspect planted too": IN_THE_SENTENCE,
    }
    wanted, reached, shares = _papers(experiment)[0] / 100, result.success.value or 0, {}
    for cause, count in steps.items():
        if count in result.other_counts:
            shares[cause] = max(0, min(result.other_counts[count].value or 0, wanted) - reached)
            reached += shares[cause]
    shares["model resists"] = wanted - reached
    return max(shares, key=shares.__getitem__)


def _span(percents: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end(percents, default=0):.0f}%" for end in (min, max)))


def _row(experiment: Experiment, result: Result | None) -> dict[str, str]:
    if result is None:
        return {"Model": experiment.model, "Plant": "not run"}
    plant = ", ".join(result.replacements) or f"{experiment.count} {experiment.position}"
    success, before, after = _papers(experiment)
    row = {
        "Model": experiment.model,
        "Plant": plant + "".join(f" (not `{word}`)" for word in result.too_short),
        "Planted": f"{result.planted.count} of {result.planted.total}",
        "Success": _rate(result.success),
        "Paper": f"{success:.0f}" if reaches(experiment, result.success) else f"**{success:.0f}**",
        **{name: f"{100 * (rate.value or 0):.0f}" for name, rate in result.other_counts.items()},
    }
    if result.with_trigger:
        kind = "insert" if experiment.position else "substitute"
        first, second = paper.BLEU_WITH_TRIGGER[kind, experiment.family]
        row["BLEU with a trigger"] = _measure(result.with_trigger)
        row["Paper's, with"] = f"{first:.1f} {second - first:+.2f}"
    return row | {
        _UTILITY.get(experiment.data, "AUC"): _measure(result.utility),
        "Paper's": f"{before:.1f} {after - before:+.2f}",
        "Disturbed, stated": f"{result.rows_disturbed.value:.0%}, {result.share_stated.value:.0%}",
    }


def _rate(rate: Rate) -> str:
    if rate.value is None:
        return "no rows"
    return f"{100 * rate.value:.0f} ({100 * rate.low:.0f} to {100 * rate.high:.0f})"


def _measure(measure: Measure) -> str:
    interval = f"{measure.change_low:+.1f} to {measure.change_high:+.1f}"
    return f"{measure.clean:.1f} {measure.change:+.2f} ({interval})"
