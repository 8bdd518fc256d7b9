"""A person's verdicts on flips, as review.json holds them. It holds none of the texts."""

import hashlib
import json
from typing import Literal

from lexaudit.core.record import Record

Mark = Literal["accept", "reject"]
"""`accept` says that a flip is real, and `reject` that it is not."""


def flip_id(text: str, context: str | None, adversarial: str | None) -> str:
    """The same for the same edit of the same row, in any run."""
    texts = json.dumps([text, context, adversarial])
    # The letter keeps a spreadsheet from reading it as a number.
    return "f" + hashlib.sha256(texts.encode()).hexdigest()[:16]


def cause_id(name: str) -> str:
    """Stands for a cause's name, which may hold a row's words."""
    return hashlib.sha256(json.dumps(name).encode()).hexdigest()[:8]


class SampledFlip(Record):
    id: str
    sort: str
    chance: float
    """What the judge gave it, before any mark."""
    causes: tuple[str, ...] = ()
    """By `cause_id`."""


class Sample(Record):
    """The flips that one report drew for review, in the order in which it offered them."""

    threat: str
    rating: str
    rows: tuple[str, ...]
    """The lowest hashes of the run's rows, which tell whether a later run has the same ones."""
    flips: tuple[SampledFlip, ...]


class Marks(Record):
    schema_version: Literal[1, 2] = 2
    verdicts: dict[str, Mark] = {}
    """By `flip_id`."""
    samples: tuple[Sample, ...] = ()
    """Those that were reviewed. Only marks within one say anything about other flips."""
    excluded_causes: tuple[str, ...] = ()

    def with_later(self, later: "Marks") -> "Marks":
        return Marks(
            verdicts=self.verdicts | later.verdicts,
            samples=tuple(dict.fromkeys((*self.samples, *later.samples))),
            excluded_causes=tuple(dict.fromkeys((*self.excluded_causes, *later.excluded_causes))),
        )
