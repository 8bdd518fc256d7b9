"""One method's search on one row, and what has come of it so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.attack.methods.contract import Task
from lexaudit.core.attack_records import Attempt, Flip, SkipCause
from lexaudit.core.edits import Edit
from lexaudit.models.oracle import Failure, Reply


def skipped(cause: SkipCause, reason: str) -> Attempt:
    return Attempt(outcome="skipped", cause=cause, reason=reason)


NOISE = skipped("noise", "the model's answers did not repeat")


def failed(failure: Failure) -> Attempt:
    if failure.replied:
        return skipped("unanswered", failure.message)
    return skipped("model error", f"error: {failure.message}")


@dataclass
class Job:
    subject: AttackedRow
    task: Task
    attempt: Attempt = field(default_factory=lambda: Attempt(outcome="held"))
    lessons: list[Any] = field(default_factory=list)
    flips: list[Flip] = field(default_factory=list)
    asked: dict[str, int] = field(default_factory=dict)
    """Each new text that the search asked about, with its turn."""
    causes_tried: dict[str, str] = field(default_factory=dict)
    some_edits_held: bool = False
    waiting: list[str] = field(default_factory=list)
    edits: dict[str, Sequence[Edit]] = field(default_factory=dict)
    """What made each of the `waiting` texts."""
    unanswered: dict[str, Failure] = field(default_factory=dict)
    """The texts to which the model replied with no answer, or that we made too long."""
    unconfirmed: int = 0
    """Flips that did not repeat."""

    def read(self, text: str, reply: Reply) -> Reply:
        """The reply to a `waiting` text, as the row's decision reads it."""
        return reply if isinstance(reply, Failure) else self.task.read(reply, self.edits[text])

    def finish(self, queries: int, longest_answered: int) -> None:
        """Put all that was found into `attempt`.

        An error on a text that is longer than any that was answered is a limit on length. Any
        other edit with no answer went unread.
        """
        unread = sum(
            one.replied or len(text) <= longest_answered for text, one in self.unanswered.items()
        )
        attempt = self.attempt.with_flips(self.flips)
        if attempt.outcome == "held" and self.unconfirmed:
            attempt = NOISE
        elif attempt.outcome == "held" and self.unanswered.keys() >= self.asked.keys() != set():
            attempt = failed(next(iter(self.unanswered.values())))
        fields = {
            "queries": queries,
            "causes_tried": tuple(self.causes_tried),
            "some_edits_held": self.some_edits_held,
            "unread": self.unconfirmed + unread,
        }
        self.attempt = attempt.model_copy(update=fields)
