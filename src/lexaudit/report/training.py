"""What `train` and `harden` print."""

from pathlib import Path

from lexaudit.core.printable import printable
from lexaudit.models.adapters.student.card import StudentCard
from lexaudit.students.hardening import Hardening

_MOST_LABELS = 20


def render_training(card: StudentCard, folder: Path) -> str:
    network = "an LSTM" if card.level == "word" else "a linear head"
    state = "frozen" if card.mode == "frozen" else "fine-tuned"
    more = ", ..." if len(card.labels) > _MOST_LABELS else ""
    return _lines(
        f"Trained {network} on {card.teacher.name} ({state}) with {card.training_rows:,} rows.",
        f"{len(card.labels)} classes: {', '.join(card.labels[:_MOST_LABELS])}{more}",
        f"Held-out accuracy: {card.accuracy}",
        f"Saved in {folder}",
    )


def render_hardening(result: Hardening, folder: Path) -> str:
    before, after = result.before, result.after
    rates = [
        ("Accuracy", before.accuracy, after.accuracy),
        ("Flip rate, meaning kept", before.flip_rate, after.flip_rate),
        ("Flip rate, raw", before.raw_flip_rate, after.raw_flip_rate),
    ]
    lines = [
        f"Trained on {result.training_rows:,} rows and {result.adversarial_rows:,} adversarial "
        f"examples from the {result.method} attack.",
        f"Tested with a fresh attack on {result.test_rows:,} rows that hardening never used.",
    ]
    if result.maybe_seen_before:
        lines.append(
            f"The original model's own training may have used {result.maybe_seen_before:,} of them."
        )
    lines.append("")
    for name, old, new in rates:
        if old.total or new.total:
            lines += [name, f"  before  {old}", f"  after   {new}"]
    return _lines(*lines, "", *_verdict(result), f"Saved in {folder}")


def _verdict(result: Hardening) -> list[str]:
    robust, correct = result.robust, result.correct
    counts = (
        f"{robust.gained:,} test rows became correct and safe from this attack, and "
        f"{robust.lost:,} stopped being so"
    )
    if result.helped:
        lines = [f"Hardening helped: {counts}."]
    elif robust.worse:
        lines = [f"Hardening did not help, and made the model weaker: {counts}."]
    else:
        lines = [f"Hardening did not help measurably: {counts}, which chance could explain."]
    if correct.worse:
        lines.append(f"It cost accuracy: {correct.lost - correct.gained:,} more rows are wrong.")
    return lines


def _lines(*lines: str) -> str:
    return "\n".join(map(printable, lines))
