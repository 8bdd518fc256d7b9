"""What `replay` and a comparison of two reports tell the user."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from lexaudit.core.attack_records import Example
from lexaudit.core.edits import Edit
from lexaudit.core.wording import count, percent
from lexaudit.gate.paired import Change
from lexaudit.regression.replay.known import KnownFlip
from lexaudit.regression.replay.record import Replay, ReplayedFlip
from lexaudit.regression.reports.record import ComparedRun, ReportComparison
from lexaudit.report.formats.digest import Digest, gate_statement
from lexaudit.report.views.figures import with_commit
from lexaudit.report.views.flips import Flip, by_most_convincing


def replay_digest(replay: Replay, shown: int) -> Digest:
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
    verdict = gate_statement(replay.gate, f"{passed}.")
    examples = [replayed_lines(one) for one in rows[:shown]]
    return Digest("replay", verdict, figures, "Not fixed", examples, len(rows))


def replayed_lines(one: ReplayedFlip) -> tuple[str, str]:
    """What became of a flip, and its edit."""
    said = {
        "fixed": "Fixed",
        "still flips": f"Still flips: {one.prediction} -> {one.adversarial_prediction}",
        "now wrong": f"The original is now {one.prediction}, not {one.flip.label}",
        "unanswered": f"No answer: {one.problem}",
    }
    row = Example(index=0, text=one.flip.text, outcome="flipped", edits=tuple(_edits(one.flip)))
    return said[one.outcome], Flip(row, "", row).inline()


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
                if flip.text.isascii() and len(added) < 30 and not added.isascii()
                else "word"
            )
            yield Edit(starts[first], starts[last], added, kind)


def comparison_digest(comparison: ReportComparison, shown: int) -> Digest:
    old, new, paired = comparison.old, comparison.new, comparison.paired
    correct = paired.correct
    accuracy = f"{correct.gained:,} became right and {correct.lost:,} wrong ({_odds(correct)})"
    figures = [
        ("Old", _title(old)),
        ("New", _title(new)),
        ("Old flip rate", str(old.flip_rate)),
        ("New flip rate", str(new.flip_rate)),
        ("Old accuracy", str(old.accuracy or "")),
        ("New accuracy", str(new.accuracy or "")),
        ("Rows", f"{comparison.rows:,}, of which both models were tested on {paired.compared:,}"),
        ("Fixed", f"{paired.fixed:,}"),
        ("Newly flipping", f"{paired.newly_flipping:,} ({_odds(paired.holding)})"),
        ("Still flipping", f"{paired.still_flipping:,}"),
        ("Still holding", f"{paired.still_holding:,}"),
        ("Accuracy", accuracy if paired.labelled else "not compared, as the rows have no labels"),
        ("Answers changed", _some(paired.answer_changed, ", with no label to say which is right")),
    ]
    flips = "harder to flip" if paired.holding.better else "not clearly easier to flip"
    right = "more accurate" if correct.better else "not clearly less accurate"
    passed = f"The new model is {flips}{f', and {right}' * bool(paired.labelled)}."
    examples = newly_flipping_lines(comparison, shown)
    verdict = gate_statement(comparison.gate, passed)
    return Digest("compare", verdict, figures, "Newly flipping", examples, paired.newly_flipping)


def newly_flipping_lines(comparison: ReportComparison, most: int) -> list[tuple[str, str]]:
    flips = (Flip(row, str(row.method), row) for row in comparison.newly_flipping)
    return [
        (f"Row {flip.row.index}: {flip.change}", flip.inline())
        for flip in sorted(flips, key=by_most_convincing)[:most]
    ]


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
