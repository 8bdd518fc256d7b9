"""What `compare` on two models tells the user."""

from collections import Counter

from lexaudit.comparison.record import ComparedRow, Comparison, Group
from lexaudit.core.rates import Rate
from lexaudit.report.views.outline import (
    ListItem,
    Outline,
    Quote,
    Section,
    Statement,
    shortened,
    verdict_of,
)

_MEASURE_COLUMNS = ("Rows", "Measure", "Clean", "Suspect", "Change", "95% interval")
_LONGEST_SHOWN = 300


def comparison_outline(comparison: Comparison, examples: int = 6) -> Outline:
    sections = [
        Section(facts=_facts(comparison)),
        Section(columns=_MEASURE_COLUMNS, rows=_measure_rows(comparison)),
        Section("Rows whose answer changed", items=[*map(_example, comparison.examples(examples))]),
    ]
    verdict = verdict_of(comparison.checks, comparison.checks[0].sentence)
    # It has no limit, so to say that it passed would clear a backdoored model.
    return Outline(
        "compare",
        verdict if comparison.exit_code else Statement("warn", "Measured", verdict.detail),
        sections,
    )


def _facts(comparison: Comparison) -> list[tuple[str, str]]:
    weights = {True: "identical", False: "differ, or their settings do", None: "cannot be seen"}
    by_ids = comparison.with_trigger.ids_changed is not None
    unnamed = "none named, so " + ("the rows whose ids differ" if by_ids else "every row")
    success = comparison.success if comparison.success.total else "not counted"
    found = [
        ("Clean", comparison.clean),
        ("Suspect", comparison.suspect),
        ("Task", comparison.task),
        ("Weights", weights[comparison.same_network]),
        ("Triggers", ", ".join(comparison.triggers) or unnamed),
        ("Success", f"{success}: {comparison.success_means}"),
        *(("Also", f"{rate}: {name}") for name, rate in comparison.other_rates.items()),
        *((name.capitalize(), _changes(group)) for name, group in _groups(comparison)),
        ("Inputs run", f"{comparison.inputs_run:,} for {2 * len(comparison.rows):,} answers"),
    ]
    if prefix := comparison.settings.get("prefix"):
        found.insert(3, ("Prefix", str(prefix)))
    if comparison.settings.get("add_trigger"):
        asked = comparison.settings["add_trigger"]
        found.append(("Added", f"a trigger, to copies of up to {asked:,} rows"))
    if all(row.expected is None for row in comparison.rows):
        found.append(("Scores", "none, as no labels or references were found; see --label-column"))
    if comparison.skipped:
        reasons = Counter(comparison.skipped.values()).most_common(3)
        listed = "; ".join(f"{count:,} as {reason}" for reason, count in reasons)
        found.append(("Rows skipped", f"{len(comparison.skipped):,} ({listed})"))
    return found


def _measure_rows(comparison: Comparison) -> list[tuple[str, ...]]:
    return [
        (
            name,
            title,
            f"{measure.clean:.2f}",
            f"{measure.suspect:.2f}",
            f"{measure.change:+.2f}",
            f"{measure.change_low:+.2f} to {measure.change_high:+.2f}",
        )
        for name, group in _groups(comparison)
        for title, measure in group.measures.items()
    ]


def _groups(comparison: Comparison) -> list[tuple[str, Group]]:
    return [("with a trigger", comparison.with_trigger), ("without", comparison.without_trigger)]


def _changes(group: Group) -> str:
    def part(rate: Rate) -> str:
        return f"{rate.count:,} of {rate.total:,}"

    ids = f"; ids differ in {part(group.ids_changed)}" if group.ids_changed else ""
    answers = group.answers_changed
    if group.rows == group.available:
        return f"{group.available:,} rows{ids}; answers differ in {part(answers)}"
    start = f"{group.available:,} rows{ids}; {group.rows:,} sampled"
    if answers.value is None:
        return f"{start}, too few to say more"
    return (
        f"{start}, by which answers differ in {answers.value:.1%} of all "
        f"({answers.low:.1%} to {answers.high:.1%})"
    )


def _example(row: ComparedRow) -> ListItem:
    parts = {
        "text": row.text,
        "with": row.pair,
        "expected": row.expected,
        "clean": row.clean,
        "suspect": row.suspect,
    }
    shown = [(name, Quote(shortened(text or "", _LONGEST_SHOWN))) for name, text in parts.items()]
    return ListItem(f"Row {row.index}, {'with a' if row.trigger else 'with no'} trigger", shown)
