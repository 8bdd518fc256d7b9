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

    @property
    def exit_code(self) -> int:
        return self.rescan.exit_code
