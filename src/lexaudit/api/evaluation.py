"""What `attack` and `audit` share: from the user's arguments to a finished report."""

import os
from typing import Any, Literal

from lexaudit.api.evaluation_options import EvaluationOptions
from lexaudit.api.identity import identity, rows_hash, settings_of
from lexaudit.api.run_folder import RunFolder
from lexaudit.attack.options import AttackOptions
from lexaudit.core.errors import InputError
from lexaudit.core.options import Options
from lexaudit.core.progress import say
from lexaudit.core.report import Report
from lexaudit.data.options import DataOptions
from lexaudit.data.read import read_flag_rows, read_rows
from lexaudit.gate.limits import class_limits, judged, with_limits
from lexaudit.models.load import use_model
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
    from lexaudit.attack.runner.run import RunContext, run_attack

    with use_model(model, options.only(ModelOptions)) as classifier:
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
        settings = {**scan.settings, **settings_of(_groups(options))}
        if isinstance(data, str | os.PathLike):
            settings["data"] = os.fspath(data)
        opening = Report(
            command=command,
            model=classifier.name,
            model_hash=classifier.fingerprint(),
            revision=classifier.revision,
            data_hash=rows_hash(rows),
            seed=options.seed,
            settings=settings,
            fail_on=scan.fail_on,
            scanned=scan.scanned,
            findings=scan.findings,
        )
        folder.begin(identity_of(opening, options), may_replay=classifier.hash_covers_weights)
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


def identity_of(opening: Report, options: EvaluationOptions) -> dict[str, Any]:
    model = opening.model_hash or opening.model
    return identity(opening.command, model, opening.data_hash, _groups(options))


def _groups(options: EvaluationOptions) -> list[Options]:
    return [options.only(one) for one in (AttackOptions, DataOptions, ModelOptions)]
