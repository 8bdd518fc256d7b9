"""What `replay` and a comparison of two reports tell the user."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from lexaudit.core.edits import Edit
from lexaudit.core.wording import count, percent
from lexaudit.gate.paired import Change
from lexaudit.regression.replay.known import KnownFlip
from lexaudit.regression.replay.record import Replay
from lexaudit.regression.reports.record import ComparedRun, ReportComparison
from lexaudit.report.views.flips import ShownFlip, inline, likeliest_first
from lexaudit.report.views.outline import ListItem, Outline, Quote, Section, verdict_of, with_commit


def replay_outline(replay: Replay, examples: int = 6) -> Outline:
    counts, total = replay.counts, len(replay.flips)
    failed = replay.having("still flips", "now wrong")
    passed = f"{counts['fixed']:,} of {count(total, 'flip')} fixed"
    if failed:
        passed += f", and the rest within the tolerance of {percent(replay.tolerance)}"
    figures = [
        ("Model", with_commit(replay.model, replay.revision)),
        ("Flips from", ", ".join(replay.sources)),
        ("Flagged at", _thresholds(replay.thresholds)),
        ("Fixed", f"{counts['fixed']:,}"),
        ("Still flipping", f"{counts['still flips']:,}"),
        ("Original now wrong", f"{counts['now wrong']:,}"),
        ("Unanswered", _some(counts["unanswered"], "")),
        ("Left out", _some(replay.rejected, " rejected in review")),
        ("Left out", _some(replay.doubtful, " doubtful, which --doubtful brings in")),
        ("Queries", f"{replay.queries:,}"),
    ]
    rows = [*failed, *replay.having("unanswered")]
    items = [
        ListItem(Quote(one.sentence), [("", inline(one.flip.text, [*_edits(one.flip)]))])
        for one in rows[:examples]
    ]
    sections = [Section(facts=figures), _flips_section("Not fixed", items, len(rows))]
    # The first checks sum up those of the single flips.
    return Outline("replay", verdict_of(replay.gate.checks, f"{passed}."), sections)


def _flips_section(title: str, items: list[ListItem], total: int) -> Section:
    shown = f"{len(items):,} of {total:,}"
    return Section(f"{title} ({shown}), with each edit as `[before -> after]`", items=items)


def _edits(flip: KnownFlip) -> Iterator[Edit]:
    """By whole words, since a file of flips holds the two texts alone."""
    old, new = (re.findall(r"\w+|\W", text) for text in (flip.text, flip.adversarial))
    starts = [0, *accumulate(map(len, old))]
    for tag, first, last, start, end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            added = "".join(new[start:end])
            # As a look-alike, a strange character is spelt out.
            kind = (
                "look-alike"
                if "".join(old[first:last]).isascii() and len(added) < 30 and not added.isascii()
                else "word"
            )
            yield Edit(starts[first], starts[last], added, kind)


def reports_outline(comparison: ReportComparison, examples: int = 6) -> Outline:
    old, new, paired = comparison.old, comparison.new, comparison.paired
    correct = paired.correct
    accuracy = f"{correct.gained:,} became right and {correct.lost:,} wrong ({_odds(correct)})"
    about = "" if paired.holding_p is None else "about "  # Flips are weighed, not counted.
    figures = [
        ("Old", _title(old)),
        ("New", _title(new)),
        ("Old flip rate", str(old.flip_rate)),
        ("New flip rate", str(new.flip_rate)),
        ("Old accuracy", str(old.accuracy or "")),
        ("New accuracy", str(new.accuracy or "")),
        ("Rows", f"{comparison.rows:,}, of which both models were tested on {paired.compared:,}"),
        ("Fixed", f"{about}{paired.fixed:,}"),
        ("Newly flipping", f"{about}{paired.newly_flipping:,}"),
        ("Fixed against newly flipping", _odds(paired.holding)),
        ("Still flipping", f"{about}{paired.still_flipping:,}"),
        ("Still holding", f"{about}{paired.still_holding:,}"),
        ("Accuracy", accuracy if paired.labelled else "not compared, as the rows have no labels"),
        ("Answers changed", _some(paired.answer_changed, ", with no label to say which is right")),
    ]
    flips = "harder to flip" if paired.holding.better else "not clearly easier to flip"
    right = "more accurate" if correct.better else "not clearly less accurate"
    passed = f"The new model is {flips}{f', and {right}' * bool(paired.labelled)}."
    newly = likeliest_first(ShownFlip(row, row) for row in comparison.newly_flipping)
    items = [one.item() for one in newly[:examples]]
    sections = [
        Section(facts=figures),
        _flips_section("Newly flipping", items, paired.newly_flipping),
    ]
    return Outline("compare", verdict_of(comparison.checks, passed), sections)


def _title(run: ComparedRun) -> str:
    parts = (
        f"{run.report}: {with_commit(run.model, run.revision)}",
        run.thresholds and f"flagged at {_thresholds(run.thresholds)}",
        run.marked_flips and f"{count(run.marked_flips, 'flip')} reviewed",
    )
    return "; ".join(str(part) for part in parts if part)


def _odds(change: Change) -> str:
    return "p < 0.001" if change.p_value < 0.001 else f"p = {change.p_value:.3f}"


def _thresholds(thresholds: dict[str, float]) -> str:
    return ", ".join(f"{label}={at}" for label, at in thresholds.items())


def _some(number: int, words: str) -> str:
    return f"{number:,}{words}" if number else ""
