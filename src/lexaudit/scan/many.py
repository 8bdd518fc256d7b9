"""A scan of any number of models, as one report."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial

from lexaudit.cluster.workers import Workers
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.findings import Severity
from lexaudit.core.progress import progress
from lexaudit.core.report import Report
from lexaudit.core.source import open_source
from lexaudit.scan.ignore import apply_ignores, parse_ignores
from lexaudit.scan.locks.file import is_lock
from lexaudit.scan.locks.reference import open_reference
from lexaudit.scan.options import ScanOptions
from lexaudit.scan.run import Result, scan_model, unreadable


def scan_models(names: Sequence[str], options: ScanOptions, ray: str | None = None) -> Report:
    ignores = parse_ignores(options.ignore)
    # A mistyped name should stop the run before the models ahead of it are scanned.
    if len(names) > 1:
        for name in names:
            _require_exists(name)
    trusted = None if options.reference is None else os.fspath(options.reference)
    skipped = list(options.skip)
    results: list[Result] = []
    bar = progress("Scanning", len(names)) if len(names) > 1 else nullcontext(lambda steps: None)
    with Workers(partial(_scanner, trusted, skipped), ray) as workers, bar as advance:
        for found in workers.map(names):
            results += found
            advance(1)
    return Report(
        command="scan",
        model=", ".join(names),
        settings={"reference": trusted, "skip": [*skipped]},
        fail_on=Severity(options.fail_on),
        scanned=tuple(result.scanned for result in results),
        findings=tuple(
            apply_ignores(found, ignores) for result in results for found in result.findings
        ),
    )


def _require_exists(name: str) -> None:
    # A hub that is out of reach is reported with that model's results.
    with suppress(IncompleteError):
        open_source(name)


def _scanner(reference: str | None, skip: list[str]) -> Callable[[str], list[Result]]:
    trusted = None if reference is None else open_reference(reference)

    def scan_one(name: str) -> list[Result]:
        try:
            source = open_source(name)
            if is_lock(source):
                raise InputError(
                    f"{name} is a lock; name the model, and pass the lock as --reference."
                )
            return scan_model(source, trusted, skip)
        except (IncompleteError, OSError) as error:
            return [unreadable(name, error)]

    return scan_one
