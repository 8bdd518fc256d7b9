"""The table of causes: which kinds of edit flip the model, and what to do about each."""

from lexaudit.core.attack_records import AttackSummary, CauseSummary
from lexaudit.core.report import Report
from lexaudit.core.wording import count, percent
from lexaudit.report.views.flips import ShownFlip, answer
from lexaudit.report.views.outline import Quote, Section, shortened


def class_name(label: str | None) -> Quote:
    return Quote(answer(label) if label else "")


def harmful_causes(attack: AttackSummary) -> list[CauseSummary]:
    return [one for one in attack.causes if one.raw_rate.count or one.excluded]


def cause_example(report: Report, cause: CauseSummary) -> ShownFlip | None:
    rows = (row for row in report.examples if row.index == cause.example_row)
    flips = (ShownFlip(row, flip) for row in rows for _, flip in row.all_flips())
    return next((one for one in flips if one.row.id_of(one.flip) == cause.example_flip), None)


def causes_section(report: Report, attack: AttackSummary, most: int = 6) -> Section:
    harmful = harmful_causes(attack)
    rows = [
        (
            Quote(shortened(one.name, 40) + " (yours)" * one.own),
            "excluded" if one.excluded else f"{percent(one.rate.value)} ({one.rate.tally})",
            class_name(one.pushes_into),
            example.inline(60) if (example := cause_example(report, one)) else "",
            "" if one.excluded else one.remedy,
        )
        for one in harmful[:most]
    ]
    notes = [f"report.html has {count(len(harmful) - most, 'more cause')}."] * (len(harmful) > most)
    notes += ["A flip by several edits counts under each of their causes."] * (len(harmful) > 1)
    if harmless := [one.name for one in attack.causes if one not in harmful]:
        notes.append(f"These variations flipped nothing: {', '.join(harmless)}.")
    if any(one.own for one in harmful):
        notes.append("Your own variations do not count towards the flip rate above.")
    if near := attack.near_boundary:
        meaning = "Those show an unsure model rather than a brittle one."
        notes.append(
            f"Of the {count(near.total, 'row')} with a likely real flip, {near.count or 'none'} "
            "began near the decision boundary. "
            + (meaning if near.count else "The model was fairly sure of each before the edit.")
        )
    columns = "Cause", "Rows flipped, where tried", "Pushes into", "Example", "Remedy"
    return Section("Why does it flip?", (), columns, rows, long_columns=2, notes=notes)
