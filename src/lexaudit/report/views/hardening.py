"""What `harden` tells the user."""

from lexaudit.core.wording import count
from lexaudit.report.views.outline import Outline, Quote, Section, Statement, done
from lexaudit.students.hardening.record import Augmentation, Hardening, Training, reports_folder


def hardening_outline(result: Hardening) -> Outline:
    folder = result.location
    before, after, training = result.before, result.after, result.training
    rates = {
        "Accuracy" if result.labelled else "Same decision": (before.accuracy, after.accuracy),
        "Counted flips": (before.flip_rate, after.flip_rate),
        "All flips": (before.raw_flip_rate, after.raw_flip_rate),
    }
    if reserved := result.reserved:
        rates["Flips by unseen edits"] = reserved.before, reserved.after
    edits = result.adversarial_rows + (training.edited_texts if training else 0)
    rows = f"{result.training_rows:,} rows and {count(edits, 'edit')} of them ({result.method})"
    figures = [
        *(
            (f"{name}, {when}", str(rate))
            for name, pair in rates.items()
            for when, rate in zip(("before", "after"), pair, strict=True)
        ),
        ("Trained on", rows),
        ("Kept", _kept(training) if training else ""),
        ("Tested on", _tested(result)),
        ("New model", Quote(folder or "")),
        ("Reports and rows", Quote(reports_folder(folder) if folder else "")),
    ]
    return Outline("harden", _verdict(result), [Section(facts=figures)])


def _kept(training: Training) -> str:
    """Nothing, if it is the last weights."""
    kept = training.kept
    last = next(one for one in training.checkpoints if one.step == training.steps)
    if kept == last:
        return ""
    which = f"Step {kept.step:,} of {training.steps:,}"
    if kept.share < 1:
        which = f"{kept.share:.0%} of the change to the weights"
    if last.accuracy_loss <= kept.accuracy_loss:
        return f"{which}, which did best on the validation rows"
    return (
        f"{which}, since the last weights lost {100 * last.accuracy_loss:.1f} points of accuracy "
        "on the validation rows; a higher --max-accuracy-loss would keep more"
    )


def _tested(result: Hardening) -> str:
    tested = f"{count(result.test_rows, 'row')} that hardening never used, by a fresh attack"
    if not result.maybe_seen_before:
        return tested
    return (
        f"{tested}. The original's own training may have used {result.maybe_seen_before:,} of "
        "them, which would flatter it; --test-data takes rows that it has not seen."
    )


def _verdict(result: Hardening) -> Statement:
    reasons, robust = " ".join(result.gate.failures + result.gate.gaps), result.robust
    if result.gate.failures:
        title = "Hardening fell short" if robust.better else "Hardening did not help"
        return Statement("bad", title, reasons)
    if reasons:
        return Statement("unknown", "Not shown to help", reasons)
    gain = (
        f"{count(robust.gained, 'test row')} became correct and safe from this attack, and "
        f"{robust.lost:,} stopped being so."
    )
    return Statement("good", "Hardening helped", gain)


def augmentation_outline(result: Augmentation) -> Outline:
    own = f" {count(result.own_answers, 'row')} had no label, and took the model's answer."
    written, advice = (
        f"Wrote {result.rows:,} rows and {result.edited_rows:,} edits of them ({result.method}) to "
        f"{result.location}.{own * bool(result.own_answers)}",
        "Nothing was trained or tested. Train on that file, attack the old and the new model on "
        "other rows, and give the two reports to `lexaudit compare`.",
    )
    return Outline("harden", done(written), [Section(notes=[advice])])
