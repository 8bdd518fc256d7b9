"""What `attack` and `audit` share: from the user's arguments to a finished report."""

import os
from pathlib import Path
from typing import Any, Literal

from lexaudit.api.evaluation_options import EvaluationOptions
from lexaudit.api.identity import identity, rows_hash, settings_of
from lexaudit.api.rows import read_for
from lexaudit.api.run_folder import RunFolder
from lexaudit.attack.options import AttackOptions
from lexaudit.core.errors import InputError
from lexaudit.core.marks import Marks
from lexaudit.core.options import Options
from lexaudit.core.progress import say
from lexaudit.core.report import Report
from lexaudit.data.options import DataOptions
from lexaudit.gate.limits import gated, limit_keys, with_limits
from lexaudit.gate.review import marked
from lexaudit.models.decision import Decision
from lexaudit.models.load import is_url, refuse_unusable, use_model
from lexaudit.models.options import ModelOptions
from lexaudit.report.store.folder import holds_marks, read_marks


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

    given_marks = _given_marks(options)
    refuse_unusable(model, options, attacking=True)
    with use_model(model, options.only(ModelOptions)) as classifier:
        if classifier.flag_at and not options.flag_at:
            say(
                f"{classifier.name} is multi-label, so each label is flagged at a score of 0.5 or "
                "more; --flag-at sets your own thresholds."
            )
        filters = options.flag_at or (classifier.flag_at and options.limits_evasions)
        options = options.with_threat(bool(filters))
        task, rows = read_for(classifier, data, options)
        if options.min_accuracy is not None and not any(row.label for row in rows):
            raise InputError("--min-accuracy needs labelled rows; name their --label-column.")
        scan = Report(command=command, model=classifier.name) if scan is None else scan
        settings = {**scan.settings, **settings_of(_groups(options))}
        if isinstance(data, str | os.PathLike):
            settings["data"] = os.fspath(data)
        if isinstance(model, str | os.PathLike) and not is_url(model):
            settings["model"] = os.fspath(model)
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
            checked_at=scan.checked_at,
        )
        is_known = classifier.hash_covers_weights and not options.reads_more_than_it_stores
        folder.begin(identity_of(opening, options), may_replay=is_known)
        context = RunContext(
            options.label_map,
            opening.model_hash,
            options.device,
            options.encoding,
            auditing=command == "audit",
            log=folder.log,
            on_decision=lambda decision: limit_keys(
                options, _limitable(decision), options.label_map, [*decision.thresholds]
            ),
            on_examples=folder.add_examples,
            transport=options,
            task=task,
        )
        run = run_attack(classifier, rows, options, context)
    results = {"attack": run.summary, "queries": run.queries, "examples": run.examples}
    report = with_limits(opening.model_copy(update=results), options)
    if (marks := folder.marks().with_later(given_marks)) == Marks():
        return folder.finish(gated(report), run.profile)
    report = marked(report, marks)
    assert report.attack
    own = sum(bool(flip.review) for row in report.examples for _, flip in row.all_flips())
    say(
        f"The review has {len(marks.verdicts):,} marks. Of those, {own:,} are on flips that this "
        f"run found too. The estimate for the other flips uses {report.attack.correcting_marks:,}."
    )
    return folder.finish(report, run.profile)


def _limitable(decision: Decision) -> list[str]:
    broad = dict.fromkeys(kind.partition(":")[0] for kind in decision.at_risk)
    return [*decision.labels, *broad, *decision.at_risk]


def _given_marks(options: EvaluationOptions) -> Marks:
    if options.verdicts is None:
        return Marks()
    if not holds_marks(options.verdicts):
        raise InputError(
            f"--verdicts takes the review.json that `lexaudit review` writes, and "
            f"{options.verdicts} is none; give a table of verdicts to that command first."
        )
    return read_marks(Path(options.verdicts).expanduser())


def identity_of(opening: Report, options: EvaluationOptions) -> dict[str, Any]:
    model = opening.model_hash or opening.model
    return identity(opening.command, model, opening.data_hash, _groups(options))


def _groups(options: EvaluationOptions) -> list[Options]:
    return [options.only(one) for one in (AttackOptions, DataOptions, ModelOptions)]
