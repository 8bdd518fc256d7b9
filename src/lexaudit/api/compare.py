"""`lexaudit.compare`."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Protocol, cast, overload

from lexaudit.api.verb import NEW_FOLDER, Arguments, verb
from lexaudit.comparison.options import CompareOptions
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, StrPath, declared
from lexaudit.core.output import require_new_folder
from lexaudit.data.options import Data, DataOptions
from lexaudit.models.options import ModelOptions

if TYPE_CHECKING:
    from lexaudit.comparison.record import Comparison
    from lexaudit.core.report import Report
    from lexaudit.regression.reports.likeness import NamedReport
    from lexaudit.regression.reports.record import ReportComparison

_FOR_REPORTS = ("clean", "suspect", "ignore_review")


@dataclass(frozen=True)
class CompareCall(CompareOptions, DataOptions, ModelOptions):
    clean: Annotated[
        Any, Option("CLEAN", "A model that you trust, or the old report.", argument=True)
    ]
    suspect: Annotated[Any, Option("SUSPECT", "The other model, or the new report.", argument=True)]
    data: Annotated[
        Data | None,
        Option("FILE", "For models: labelled texts, CoNLL columns or translation pairs."),
    ] = None
    out: Annotated[StrPath | None, NEW_FOLDER] = None
    ignore_review: Annotated[bool, Option(None, "For reports: set all marks aside.")] = False


class Compare(Protocol[Arguments]):
    """The type of `compare`, whose result depends on whether it is given data."""

    @overload
    def __call__(  # type: ignore[overload-overlap]
        self,
        clean: "StrPath | Report",
        suspect: "StrPath | Report",
        data: None = None,
        *,
        ignore_review: bool = False,
    ) -> "ReportComparison": ...

    @overload
    def __call__(
        self, *arguments: Arguments.args, **keywords: Arguments.kwargs
    ) -> "Comparison": ...


def _overloaded(function: Callable[Arguments, object]) -> Compare[Arguments]:
    return cast("Compare[Arguments]", function)


@_overloaded
@verb(CompareCall)
def compare(call: CompareCall) -> "Comparison | ReportComparison":
    """Measure how a suspect model differs from a clean one, or a new report from an old one.

    With `data`, each may also be a `pipeline` or a (model, tokenizer) pair, and a classifier
    anything that `attack` takes. If the rows could show no backdoor, the result's `unmeasured`
    says why. Without `data`, each is a `Report` or its folder.
    """
    if call.data is None:
        return _compare_reports(call)
    if call.ignore_review:
        raise InputError("--ignore-review is for two reports; drop it, or --data.")
    return _compare_models(call, call.data)


def _compare_reports(call: CompareCall) -> "ReportComparison":
    from lexaudit.regression.reports.run import compare_reports

    old, new = _named_report(call.clean, "old"), _named_report(call.suspect, "new")
    usual = CompareCall(None, None)
    for one in declared(CompareCall):
        if one.name not in _FOR_REPORTS and getattr(call, one.name) != getattr(usual, one.name):
            raise InputError(f"{one.flag} is for two models and --data; with reports, drop it.")
    return compare_reports(old, new, call.ignore_review)


def _named_report(given: Any, age: str) -> "NamedReport":
    from lexaudit.core.report import Report
    from lexaudit.regression.reports.likeness import NamedReport
    from lexaudit.report.store.folder import read_report, report_folder

    if isinstance(given, Report):
        return NamedReport(f"the {age} report", given)
    folder = report_folder(given) if isinstance(given, str | os.PathLike) else None
    if folder is None or (folder / "config.json").exists():
        # It is not named, as it may be a URL with its key.
        raise InputError(
            f"The {'first' if age == 'old' else 'second'} argument is no report folder; give two "
            "of those, or two models and --data FILE."
        )
    return NamedReport(str(folder), read_report(folder))


def _compare_models(call: CompareCall, data: Data) -> "Comparison":
    from lexaudit.comparison.run import run_comparison
    from lexaudit.comparison.tasks import set_up
    from lexaudit.models.load import use_model
    from lexaudit.report.store.comparison_folder import write_comparison

    folder = None if call.out is None else Path(call.out).expanduser()
    if folder:
        require_new_folder(folder)
    reading, running = call.only(DataOptions), call.only(ModelOptions)
    given, here = [call.clean, call.suspect], replace(running, ray=None)
    with use_model(given[0], here) as clean, use_model(given[1], here) as suspect:
        setup = set_up([clean, suspect], data, call, reading)
        # One model at a time has the cluster's workers.
        on_ray = [partial(use_model, one, running) for one in given if call.ray]
        asked = setup.scoring, [clean, suspect], setup.cases, call.triggers
        comparison = run_comparison(
            *asked, sample=call.sample, added=call.add_trigger, seed=call.seed, openings=on_ray
        )
    drawn = {"sample": call.sample, "add_trigger": call.add_trigger}
    settings = {**drawn, **reading.as_json(), **setup.settings}
    skipped = setup.skipped | comparison.skipped
    comparison = comparison.model_copy(update={"skipped": skipped, "settings": settings})
    if folder:
        write_comparison(comparison, folder)
    return comparison
