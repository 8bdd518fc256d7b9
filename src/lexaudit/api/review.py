"""`lexaudit.review`."""

from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lexaudit.api.verb import verb
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, StrPath
from lexaudit.data.options import Data, FileOptions, TableOptions
from lexaudit.gate.options import GateOptions
from lexaudit.judge.options import JudgeOptions

if TYPE_CHECKING:
    from lexaudit.core.marks import Marks
    from lexaudit.core.report import Report


@dataclass(frozen=True)
class ReviewCall(GateOptions, JudgeOptions, FileOptions):
    report: Annotated[
        "StrPath | Report", Option("REPORT_DIR", "The --out of an attack.", argument=True)
    ]
    verdicts: Annotated[
        Data | None,
        Option("FILE", "A table of index and verdict (accept or reject), or a review.json."),
    ] = None
    exclude: Annotated[
        Sequence[str],
        Option(
            "CAUSE", "A cause that does not suit your task: its flips are not real.", repeats=True
        ),
    ] = ()
    judge_again: Annotated[
        bool, Option(None, "Give every flip its chance anew. The judge's options imply it.")
    ] = False


@verb(ReviewCall)
def review(call: ReviewCall) -> "Report":
    """Apply your marks, other limits or another judge to a report. The model is not needed.

    A report's folder is rewritten, and a `Report` in memory gives a new one. Its limits hold,
    unless others are given.
    """
    from lexaudit.api.run_folder import locked
    from lexaudit.core.report import Report
    from lexaudit.report.store.edited import replace_report
    from lexaudit.report.store.folder import read_marks, read_report, report_folder, write_marks

    if isinstance(call.report, Report):
        # The old report's folder does not hold this one.
        return _reviewed(call.report, call.report.marks, call).remember_location(None)
    folder = report_folder(call.report)
    if folder is None:
        raise InputError(f"{call.report} is no report's folder; give the --out of an attack.")
    with locked(folder):
        report = read_report(folder)
        report = _reviewed(report, report.marks.with_later(read_marks(folder)), call)
        write_marks(report.marks, folder)
        replace_report(report, folder)
    return report


def _reviewed(report: "Report", marks: "Marks", call: ReviewCall) -> "Report":
    from lexaudit.core.marks import Marks
    from lexaudit.gate.limits import with_limits
    from lexaudit.gate.review import marked
    from lexaudit.gate.verdict_table import cause_named, read_verdicts
    from lexaudit.report.store.folder import holds_marks, read_marks

    if report.attack is None:
        raise InputError("That report holds a scan alone, which has no flips to review.")
    if holds_marks(call.verdicts):
        marks = marks.with_later(read_marks(Path(str(call.verdicts)).expanduser()))
    elif call.verdicts is not None:
        reading = TableOptions(**vars(call.only(FileOptions)))
        marks = read_verdicts(call.verdicts, reading, report.model_copy(update={"marks": marks}))
    excluded = tuple(cause_named(name, report) for name in call.exclude)
    report = with_limits(report, call)
    if call.judge_again or call.only(JudgeOptions) != JudgeOptions():
        report = _judged_again(report.model_copy(update={"marks": marks}), call.only(JudgeOptions))
        marks = report.marks
    return marked(report, marks.with_later(Marks(excluded_causes=excluded)))


def _judged_again(report: "Report", options: JudgeOptions) -> "Report":
    from lexaudit.core.run_log import RunLog
    from lexaudit.gate.review import judged_again
    from lexaudit.judge.judge import JudgeTools
    from lexaudit.judge.llm import Llm
    from lexaudit.models.options import EndpointOptions

    llm = Llm(options, EndpointOptions(), RunLog()) if options.llm else None
    with closing(llm) if llm else nullcontext():
        return judged_again(report, JudgeTools(options=options, llm=llm))
