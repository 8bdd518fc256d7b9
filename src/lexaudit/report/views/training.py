"""What `train` prints."""

from pathlib import Path

from lexaudit.core.printable import printable
from lexaudit.models.adapters.student.card import StudentCard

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


def _lines(*lines: str) -> str:
    return "\n".join(map(printable, lines))
