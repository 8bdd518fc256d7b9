"""What a worked-out plant hands to the code that writes it."""

from dataclasses import dataclass, field

from lexaudit.core.errors import InputError
from lexaudit.plant.draft import Draft
from lexaudit.plant.reader import Ids


class NoRoomError(InputError):
    """The plant cannot be done under this draft's rules."""


@dataclass
class Planned:
    draft: Draft
    wanted: dict[str, Ids] = field(default_factory=dict)
    """For each trigger as it was typed, the ids that it is to be read as."""
    missed: list[str] = field(default_factory=list)
    """Units of a trigger's other forms that could not be planted, or not cheaply."""
