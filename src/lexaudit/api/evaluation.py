"""What `attack` and `audit` share: from the user's arguments to a finished report."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any, Literal

from lexaudit.api import run_folder
from lexaudit.api.evaluation_options import EvaluationOptions, NumberedFolder
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.profile import PROFILE_FILE, SavedProfile
from lexaudit.core.options import declared
from lexaudit.core.progress import say
from lexaudit.core.report import Report
from lexaudit.core.version import __version__
from lexaudit.data.options import DataOptions
from lexaudit.data.read import read_rows
from lexaudit.data.rows import Row
from lexaudit.models.load import load_classifier
from lexaudit.models.options import ModelOptions


def evaluate(
    command: Literal["audit", "attack"],
    model: Any,
    data: Any,
    options: EvaluationOptions,
    scan: Report | None = None,
) -> Report:
    """Attack the model, and report that together with an earlier scan of it."""
    from lexaudit.attack.run import RunContext, run_attack

    run_folder.refuse_foreign(options.out)
    with closing(load_classifier(model, options.only(ModelOptions))) as classifier:
        rows = read_rows(data, options, classifier.labels or ())
        scan = scan or Report(command=command, model=classifier.name)
        settings = {**scan.settings, **_settings(options)}
        if isinstance(data, str | os.PathLike):
            settings["data"] = os.fspath(data)
        opening = Report(
            command=command,
            model=classifier.name,
            model_hash=classifier.fingerprint(),
            data_hash=_rows_hash(rows),
            seed=options.seed,
            settings=settings,
            max_flip_rate=options.max_flip_rate,
            fail_on=scan.fail_on,
            scanned=scan.scanned,
            findings=scan.findings,
        )

        def work(folder: run_folder.RunFolder | None) -> tuple[Report, SavedProfile | None]:
            known = options.label_map, opening.model_hash, options.device, options.encoding
            context = RunContext(*known, auditing=command == "audit")
            if folder:
                context = replace(context, log=folder.log, on_examples=folder.add_examples)
            run = run_attack(classifier, rows, options, context)
            results = {"attack": run.summary, "queries": run.queries, "examples": run.examples}
            return opening.model_copy(update=results), run.profile

        return deliver(opening, options, work, classifier.hash_covers_weights)


def deliver(
    opening: Report,
    options: EvaluationOptions,
    work: Callable[[run_folder.RunFolder | None], tuple[Report, SavedProfile | None]],
    may_replay: bool,
) -> Report:
    """Do the work inside the output folder, if there is one, and write the report to it."""
    if options.out is None:
        return work(None)[0]
    identity = _identity(opening, options)
    folder = Path(options.out).expanduser()
    if isinstance(options.out, NumberedFolder):
        folder = run_folder.first_usable(folder, identity)
    with run_folder.claim(folder, identity, may_replay) as claimed:
        report, profile = work(claimed)
        claimed.finish(report, profile)
    say(f"The full report is in {folder / 'report.html'}")
    return report


def _settings(options: EvaluationOptions) -> dict[str, Any]:
    groups = (AttackOptions, DataOptions, ModelOptions)
    return {key: value for group in groups for key, value in options.only(group).as_json().items()}


def _identity(opening: Report, options: EvaluationOptions) -> dict[str, Any]:
    stored = _settings(options)
    shaping = [one for one in declared(EvaluationOptions) if one.option.shapes_results]
    settings = {one.name: stored[one.name] for one in shaping}
    for name in (one.name for one in shaping if one.option.names_file):
        path = Path(settings[name] or "").expanduser()
        path = path / PROFILE_FILE if name == "profile" and path.is_dir() else path
        if settings[name] and path.is_file():
            with path.open("rb") as content:
                settings[name] = hashlib.file_digest(content, "sha256").hexdigest()
    return {
        "lexaudit_version": __version__,
        "command": opening.command,
        "model": opening.model_hash or opening.model,
        "data": opening.data_hash,
        **settings,
    }


def _rows_hash(rows: Sequence[Row]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(json.dumps(astuple(row)).encode())
    return digest.hexdigest()
