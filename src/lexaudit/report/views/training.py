"""What `train` tells the user."""

from lexaudit.models.adapters.student.card import StudentCard
from lexaudit.report.views.outline import Outline, Quote, Section, done

_MOST_LABELS = 20


def training_outline(card: StudentCard) -> Outline:
    network = "an LSTM" if card.level == "word" else "a linear head"
    state = "frozen" if card.mode == "frozen" else "fine-tuned"
    more = ", ..." if len(card.labels) > _MOST_LABELS else ""
    facts = [
        ("Classes", f"{len(card.labels)}: {', '.join(card.labels[:_MOST_LABELS])}{more}"),
        ("Held-out accuracy", str(card.accuracy)),
        ("Saved in", Quote(card.location or "")),
    ]
    trained = (
        f"Trained {network} on {card.teacher.name} ({state}) with {card.training_rows:,} rows."
    )
    return Outline("train", done(trained), [Section(facts=facts)])
