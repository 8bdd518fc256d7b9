"""A scan of any number of models, as one report."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import cache, partial

from lexaudit.cluster.workers import Workers
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.findings import Severity
from lexaudit.core.progress import progress
from lexaudit.core.report import Report
from lexaudit.core.source import Source, open_source
from lexaudit.scan.catalogue import RULES
from lexaudit.scan.findings.baseline import read_baseline
from lexaudit.scan.findings.grouping import grouped
from lexaudit.scan.findings.ignore import apply_ignores, parse_ignores
from lexaudit.scan.findings.lines import with_lines
from lexaudit.scan.locks.file import is_lock
from lexaudit.scan.options import ScanOptions
from lexaudit.scan.runner.kept_results import KeptResults
from lexaudit.scan.runner.one_model import TokenizerScan, scan_model, unreadable
from lexaudit.scan.runner.reference import Reference, open_reference


def scan_models(names: Sequence[str], options: ScanOptions, ray: str | None = None) -> Report:
    ignores, baseline = parse_ignores(options.ignore, RULES), read_baseline(options.baseline)
    # A mistyped name should stop the run before the models ahead of it are scanned.
    if len(names) > 1:
        for name in names:
            _require_exists(name)
    trusted = None if options.reference is None else os.fspath(options.reference)
    skipped = list(options.skip)
    results: list[TokenizerScan] = []
    bar = progress("Scanning", len(names)) if len(names) > 1 else nullcontext(lambda steps: None)
    with (
        Workers(partial(_scanner, trusted, skipped, options.fresh), ray) as workers,
        bar as advance,
    ):
        for found in workers.map(names):
            results += found
            advance(1)
    scanned = tuple(result.scanned for result in results)
    findings = (
        finding
        for result in results
        for finding in grouped(apply_ignores(result.findings, ignores, many=len(names) > 1))
    )
    return Report(
        command="scan",
        model=", ".join(names),
        settings={"reference": trusted, "skip": [*skipped]},
        fail_on=Severity(options.fail_on),
        scanned=scanned,
        findings=baseline.applied(findings, scanned),
    )


def _require_exists(name: str) -> None:
    # A hub that is out of reach is reported with that model's results.
    with suppress(IncompleteError):
        open_source(name)


def _scanner(
    reference: str | None, skip: list[str], fresh: bool
) -> Callable[[str], list[TokenizerScan]]:
    trusted = None if reference is None else open_source(reference)
    kept = None if fresh else KeptResults(trusted, skip)

    @cache
    def opened() -> Reference | None:
        """Read only once a model needs it. Its faults stop the run, whichever model is first."""
        return open_reference(trusted) if trusted else None

    def scan(source: Source) -> list[TokenizerScan]:
        against = opened()
        try:
            results = scan_model(source, against, skip)
        except (IncompleteError, OSError) as error:
            return [unreadable(source.name, error)]
        return [
            TokenizerScan(one.scanned, tuple(with_lines(source, one.findings))) for one in results
        ]

    def scan_one(name: str) -> list[TokenizerScan]:
        try:
            source = open_source(name)
            if is_lock(source):
                raise InputError(
                    f"{name} is a lock; name the model, and pass the lock as --reference."
                )
        except (IncompleteError, OSError) as error:
            return [unreadable(name, error)]
        return kept.recall_or_scan(source, partial(scan, source)) if kept else scan(source)

    return scan_one
