"""What a repair did."""

from lexaudit.core.record import Record
from lexaudit.core.report import Report


class Repair(Record):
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
    def exit_code(self) -> int:
        return 1 if self.still_planted else self.rescan.exit_code
