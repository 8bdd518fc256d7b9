"""`lexaudit.review`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lexaudit.api.verb import verb
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, StrPath
from lexaudit.data.options import Data, FileOptions, TableOptions
from lexaudit.gate.options import GateOptions

if TYPE_CHECKING:
    from lexaudit.core.report import Report


@dataclass(frozen=True)
class ReviewCall(GateOptions, FileOptions):
    report: Annotated[StrPath, Option("REPORT_DIR", "The --out of an attack.", argument=True)]
    verdicts: Annotated[Data, Option("FILE", "A table of index and verdict: accept or reject.")]


@verb(ReviewCall)
def review(call: ReviewCall) -> "Report":
    """Apply a person's marks to a report's flips, and judge the model again.

    The folder is rewritten. Its limits hold, unless others are given.
    """
    from lexaudit.api.run_folder import locked
    from lexaudit.core.output import write_whole
    from lexaudit.gate.limits import with_limits
    from lexaudit.gate.review import marked, read_verdicts
    from lexaudit.report.store.folder import MARKS_FILE, read_marks, read_report, write_report

    folder = Path(call.report).expanduser()
    if read_report(folder).attack is None:
        raise InputError(f"{folder} holds a scan alone, which has no flips to review.")
    with locked(folder):
        report = read_report(folder)
        reading = TableOptions(**vars(call.only(FileOptions)))
        marks = read_verdicts(call.verdicts, reading, report, read_marks(folder))
        report = marked(with_limits(report, call), marks)
        write_whole(folder / MARKS_FILE, marks.model_dump_json(indent=2) + "\n")
        write_report(report, folder)
    return report
