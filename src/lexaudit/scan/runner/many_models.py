"""A scan of any number of models, as one report."""

import os
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from functools import partial

from lexaudit.cluster.workers import Workers
from lexaudit.core.errors import IncompleteError
from lexaudit.core.findings import Severity
from lexaudit.core.progress import progress
from lexaudit.core.report import Report
from lexaudit.core.source import open_source
from lexaudit.scan.catalogue import RULES
from lexaudit.scan.findings.baseline import read_baseline
from lexaudit.scan.findings.grouping import grouped
from lexaudit.scan.findings.ignore import apply_ignores, parse_ignores
from lexaudit.scan.options import ScanOptions
from lexaudit.scan.runner.one_model import TokenizerScan
from lexaudit.scan.runner.scanner import Scanner


def scan_models(names: Sequence[str], options: ScanOptions, ray: str | None = None) -> Report:
    report = _Reporter(options)
    # A mistyped name should stop the run before the models ahead of it are scanned.
    if len(names) > 1:
        for name in names:
            _require_exists(name)
    results: list[TokenizerScan] = []
    bar = progress("Scanning", len(names)) if len(names) > 1 else nullcontext(lambda steps: None)
    scanner = partial(Scanner, report.reference, list(options.skip), options.fresh)
    with Workers(scanner, ray) as workers, bar as advance:
        for found in workers.map(names):
            results += found
            advance(1)
    return report.of(names, results)


def scan_in_parts(tokenizer: str, model: str | None, options: ScanOptions) -> Report:
    """Scan a tokenizer that is kept apart from its model, and hold that model to the reference.

    `model` is None for one with no files, such as a function.
    """
    if options.reference is None or "model" in options.skip:
        return scan_models([tokenizer], options)
    report = _Reporter(options)
    scanner = Scanner(report.reference, [*options.skip, "model"], options.fresh)
    results = [
        one.noting(
            coverage=tuple(layer for layer in one.scanned.coverage if layer.layer != "model")
        )
        for one in scanner(tokenizer)
    ]
    return report.of([tokenizer], [*results, scanner.weights_of(model)])


class _Reporter:
    """Made before the scan, so that a faulty --ignore or --baseline costs no time."""

    def __init__(self, options: ScanOptions) -> None:
        self._options, self._ignores = options, parse_ignores(options.ignore, RULES)
        self._baseline = read_baseline(options.baseline)
        self.reference = None if options.reference is None else os.fspath(options.reference)

    def of(self, names: Sequence[str], results: list[TokenizerScan]) -> Report:
        scanned = tuple(result.scanned for result in results)
        findings = (
            finding
            for result in results
            for finding in grouped(apply_ignores(result.findings, self._ignores, len(names) > 1))
        )
        return Report(
            command="scan",
            model=", ".join(names),
            checked_at=datetime.now(UTC).replace(microsecond=0),
            settings={"reference": self.reference, "skip": [*self._options.skip]},
            fail_on=Severity(self._options.fail_on),
            scanned=scanned,
            findings=self._baseline.applied(findings, scanned),
        )


def _require_exists(name: str) -> None:
    # A hub that is out of reach is reported with that model's results.
    with suppress(IncompleteError):
        open_source(name)
