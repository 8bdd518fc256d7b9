"""The model under attack, as a wave of searches meets it."""

from dataclasses import dataclass

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.attack.probes.window import Reach
from lexaudit.models.classifier import Classifier
from lexaudit.models.oracle import Oracle


@dataclass(frozen=True)
class Victim:
    """A model with its oracle, and what is known of how it reads and answers."""

    model: Classifier
    oracle: Oracle
    reach: Reach | None = None
    confirmations: int = 1
    """How many more times a flip and its original must both get their answers, if it may waver."""
    longest_answered: int = 0
    """Among the unedited rows. A longer edit may be past a limit of the model's."""

    @property
    def may_waver(self) -> bool:
        """Whether one text may get two answers, as from code or a service that we cannot see."""
        return not self.model.hash_covers_weights

    def window(self, row: AttackedRow, text: str) -> tuple[int, int]:
        """The span of the row's text, or of an edit of it, that the model reads."""
        if self.reach:
            return self.reach.window(text)
        return self.model.window(row.input(text), row.field)
