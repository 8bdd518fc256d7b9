"""What `harden` tells the user."""

from collections.abc import Mapping
from dataclasses import replace

from lexaudit.core.rates import Rate
from lexaudit.core.wording import count, percent
from lexaudit.report.views.outline import Outline, Quote, Section, Statement, done, verdict_of
from lexaudit.students.hardening.record import (
    Augmentation,
    BeforeAndAfter,
    Hardening,
    reports_folder,
)

_CAUSES_SHOWN = 8


def hardening_outline(result: Hardening) -> Outline:
    before, after, training, folder = result.before, result.after, result.training, result.location
    edits = result.adversarial_rows + (training.edited_texts if training else 0)
    causes = sorted(result.by_cause.items(), key=lambda one: -_flips(one[1]))[:_CAUSES_SHOWN]
    facts = [
        ("Trained on", f"{result.training_rows:,} rows and {count(edits, 'edit')} of them"),
        ("Distilled from", training.distilled_from if training else None),
        ("Tested on", _tested(result)),
        ("New model", Quote(folder or "")),
        ("Reports and rows", Quote(reports_folder(folder) if folder else "")),
    ]
    attack = [
        _line("Real flips (estimated)", before.flip_rate, after.flip_rate),
        _line("All flips", before.raw_flip_rate, after.raw_flip_rate),
        *_lines({"Real flips, given labels alone": result.labels_alone}),
        *_lines({name: one for name, one in causes if _flips(one)}),
    ]
    unseen = _lines({"Any of them": result.unseen or result.reserved, **result.unseen_by_kind})
    right = _line(
        "Accuracy" if result.labelled else "Same decision", before.accuracy, after.accuracy
    )
    tables = (
        ("Flips by edits that training never saw", "Edit", unseen),
        (f"Flips by a fresh attack ({result.method})", "Cause", attack),
        ("Unedited rows", "", [right]),
    )
    sections = [
        Section(title, columns=(first, "Before (95% interval)", "After"), rows=rows)
        for title, first, rows in tables
    ]
    return Outline("harden", _verdict(result), [*sections, Section(facts=facts)])


def _flips(test: BeforeAndAfter) -> int:
    """Not the rate, which is high for a cause that flips one of the two rows that it fits."""
    return max(test.before.count, test.after.count)


def _lines(tests: Mapping[str, BeforeAndAfter | None]) -> list[tuple[str, ...]]:
    return [_line(name, one.before, one.after) for name, one in tests.items() if one]


def _line(name: str, *rates: Rate) -> tuple[str, ...]:
    return name, *(
        f"{percent(one.value)} ({one.low:.0%} to {one.high:.0%})" if one.total else "not tried"
        for one in rates
    )


def _tested(result: Hardening) -> str:
    tested = (
        f"{count(result.before.accuracy.total, 'row')} that hardening never used, of which "
        f"{result.test_rows:,} were attacked"
    )
    if not result.maybe_seen_before:
        return tested
    return (
        f"{tested}. The original's own training may have used {result.maybe_seen_before:,} of "
        "those, which would flatter it; --test-data takes rows that it has not seen."
    )


def _verdict(result: Hardening) -> Statement:
    failed = "Hardening fell short" if result.robust.better else "Hardening did not help"
    title = {0: "Hardening helped", 1: failed, 3: "Not shown to help"}[result.exit_code]
    passed = " ".join(one.sentence for one in result.checks if one.status == "passed")
    return replace(verdict_of(result.checks, passed), title=title)


def augmentation_outline(result: Augmentation) -> Outline:
    own = f" {count(result.own_answers, 'row')} had no label, and took the model's answer."
    written, advice = (
        f"Wrote {result.rows:,} rows and {result.edited_rows:,} edits of them to "
        f"{result.location}.{own * bool(result.own_answers)}",
        "Nothing was trained or tested. Train on that file, attack the old and the new model on "
        "other rows, and give the two reports to `lexaudit compare`.",
    )
    return Outline("harden", done(written), [Section(notes=[advice])])
