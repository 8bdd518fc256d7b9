"""What `attack` and `audit` share: from the user's arguments to a finished report."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import astuple
from pathlib import Path
from typing import Any, Literal

from lexaudit.api.evaluation_options import EvaluationOptions
from lexaudit.api.run_folder import RunFolder
from lexaudit.attack.gate import class_limits, judged, with_limits
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.profile import PROFILE_FILE
from lexaudit.core.errors import InputError
from lexaudit.core.options import declared
from lexaudit.core.progress import say
from lexaudit.core.report import Report
from lexaudit.core.version import __version__
from lexaudit.data.options import DataOptions
from lexaudit.data.read import read_flag_rows, read_rows
from lexaudit.data.rows import Row
from lexaudit.models.load import load_classifier
from lexaudit.models.options import ModelOptions


def evaluate(
    command: Literal["audit", "attack"],
    model: Any,
    data: Any,
    options: EvaluationOptions,
    folder: RunFolder,
    scan: Report | None = None,
) -> Report:
    """Attack the model, and report that together with an earlier scan of it."""
    from lexaudit.attack.run import RunContext, run_attack

    with closing(load_classifier(model, options.only(ModelOptions))) as classifier:
        if classifier.flag_at and not options.flag_at:
            say(
                f"{classifier.name} is multi-label, so each label is flagged at a score of 0.5 or "
                "more; --flag-at sets your own thresholds."
            )
        read = read_flag_rows if classifier.flag_at else read_rows
        rows = read(data, options, classifier.labels or ())
        if options.min_accuracy is not None and not any(row.label for row in rows):
            raise InputError("--min-accuracy needs labelled rows; name their --label-column.")
        scan = scan or Report(command=command, model=classifier.name)
        settings = {**scan.settings, **_settings(options)}
        if isinstance(data, str | os.PathLike):
            settings["data"] = os.fspath(data)
        opening = Report(
            command=command,
            model=classifier.name,
            model_hash=classifier.fingerprint(),
            revision=classifier.revision,
            data_hash=_rows_hash(rows),
            seed=options.seed,
            settings=settings,
            fail_on=scan.fail_on,
            scanned=scan.scanned,
            findings=scan.findings,
        )
        folder.begin(identity(opening, options), may_replay=classifier.hash_covers_weights)
        context = RunContext(
            options.label_map,
            opening.model_hash,
            options.device,
            options.encoding,
            auditing=command == "audit",
            log=folder.log,
            on_decision=lambda decision: class_limits(
                options, decision.labels, options.label_map, [*decision.thresholds]
            ),
            on_examples=folder.add_examples,
            transport=options,
        )
        run = run_attack(classifier, rows, options, context)
    results = {"attack": run.summary, "queries": run.queries, "examples": run.examples}
    report = judged(with_limits(opening.model_copy(update=results), options))
    return folder.finish(report, run.profile)


def _settings(options: EvaluationOptions) -> dict[str, Any]:
    groups = (AttackOptions, DataOptions, ModelOptions)
    return {key: value for group in groups for key, value in options.only(group).as_json().items()}


def identity(opening: Report, options: EvaluationOptions) -> dict[str, Any]:
    """All that must be the same for a run to resume."""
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
