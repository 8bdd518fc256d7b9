"""Check whether models read text as it is written."""

import os
from collections.abc import Callable, Iterable, Mapping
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
from lexaudit.scan.places import cached_models
from lexaudit.scan.run import Result, checked_options, scan_model, unreadable

Model = str | os.PathLike[str]


def scan(
    models: Model | Iterable[Model] = (),
    *,
    reference: Model | None = None,
    fail_on: Severity | str = Severity.MEDIUM,
    skip: str | Iterable[str] = (),
    ignore: Iterable[str] | Mapping[str, str] = (),
    cache: bool = False,
    ray: str | None = None,
) -> Report:
    """Scan hub ids, folders or tokenizer files, and with `cache` all of the local hub cache.

    `skip` names layers to leave out. `ignore` maps a rule, or `rule:token,token`, to the reason why
    its findings are accepted. A model that does not exist raises InputError. One that cannot be
    read is in the report as not checked, which makes its `exit_code` 3.
    """
    given = [models] if isinstance(models, str | os.PathLike) else models
    names = list(
        dict.fromkeys([*(os.fspath(model) for model in given), *(cached_models() if cache else ())])
    )
    if not names:
        raise InputError(
            "The hub cache holds no tokenizer."
            if cache
            else "Name a model to scan, or pass --cache."
        )
    threshold, skipped = checked_options(fail_on, skip)
    ignores = parse_ignores(ignore)
    # A mistyped name should stop the run before the models ahead of it are scanned.
    if len(names) > 1:
        for name in names:
            _require_exists(name)
    trusted = None if reference is None else os.fspath(reference)
    results: list[Result] = []
    bar = progress("Scanning", len(names)) if len(names) > 1 else nullcontext(lambda steps: None)
    with Workers(partial(_scanner, trusted, skipped), ray) as workers, bar as advance:
        for found in workers.map(names):
            results += found
            advance(1)
    return Report(
        command="scan",
        model=", ".join(names),
        settings={"reference": trusted, "skip": list(skipped)},
        fail_on=threshold,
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
