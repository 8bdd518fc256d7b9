"""What a repair did."""

from lexaudit.core.checks import Check, Gate, Result
from lexaudit.core.report import Report


class Repair(Result):
    model: str
    out: str
    restored: tuple[str, ...]
    refused: tuple[str, ...]
    """Why a correction that was known could not be written."""
    rescan: Report
    """A scan of the copy. Its findings are what could not be restored."""
    still_planted: bool = False
    """Whether the copy keeps the label of a test backdoor, as not all of its edits are undone."""

    @property
    def checks(self) -> tuple[Check, ...]:
        kept = ["The copy still holds a labelled test backdoor."] * self.still_planted
        return *self.rescan.checks, *Gate.of("no test backdoor is left", kept).checks
