"""`lexaudit.audit`: scan, attack, one report."""

import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

from lexaudit.api.evaluation_options import ATTACKED_MODEL, EvaluationOptions
from lexaudit.api.scan import scan
from lexaudit.api.verb import verb
from lexaudit.core.errors import InputError, LexauditError
from lexaudit.core.options import StrPath
from lexaudit.data.options import DATA, Data
from lexaudit.models.loaded import as_given
from lexaudit.models.options import ModelOptions
from lexaudit.scan.options import ScanOptions

if TYPE_CHECKING:
    from lexaudit.core.report import Report


@dataclass(frozen=True)
class AuditCall(EvaluationOptions, ScanOptions):
    model: Annotated[Any, ATTACKED_MODEL]
    data: Annotated[Data | None, DATA] = None


@verb(AuditCall)
def audit(call: AuditCall) -> "Report":
    """The main job: scan the tokenizer, attack the model on the data, and give one report.

    Takes the arguments of `scan` and `attack`. With no `method`, it runs those that suit the data.
    """
    from lexaudit.api.evaluation import evaluate, identity_of
    from lexaudit.api.run_folder import RunFolder
    from lexaudit.core.checks import Gate

    if call.data is None and (call.flip_limits or call.min_accuracy is not None):
        raise InputError("--max-flip-rate and --min-accuracy need rows; give --data FILE.")
    with RunFolder(call.out) as folder:
        _refuse_before_download(call)
        scanned = _scan(as_given(call.model), call.tokenizer, vars(call.only(ScanOptions)))
        if call.data is not None:
            try:
                return evaluate("audit", call.model, call.data, call, folder, scanned)
            except LexauditError as error:
                if scanned is not None:
                    stopped = Gate.of("the attack ran", gaps=[f"The attack stopped. {error}"])
                    error.report = scanned.model_copy(update={"command": "audit", "gate": stopped})
                    folder.keep_scan(error.report, resumable=not isinstance(error, InputError))
                raise
        if scanned is None:
            raise InputError("This model has no tokenizer to scan; give --data FILE to attack it.")
        report = scanned.model_copy(update={"command": "audit"})
        folder.begin(identity_of(report, call), may_replay=False)
        return folder.finish(report)


def _refuse_before_download(call: AuditCall) -> None:
    """A scan of a hub model fetches files. One of a folder costs little, and is kept."""
    from lexaudit.core.source import open_source
    from lexaudit.models.load import has_files, refuse_pickle, refuse_unusable

    if has_files(call.model) and not (name := os.fspath(call.model)).endswith(".py"):
        refuse_pickle(name)
        if call.data is not None and open_source(name).repo:
            try:
                refuse_unusable(name, call.only(ModelOptions), attacking=True)
            except InputError as error:
                raise InputError(f"{error} Without --data, its tokenizer is scanned.") from None


def _scan(model: Any, tokenizer: StrPath | None, options: dict[str, Any]) -> "Report | None":
    from lexaudit.core.progress import say
    from lexaudit.models.load import has_files, is_url

    if tokenizer:
        from lexaudit.scan.runner.many_models import scan_in_parts

        say("Scanning the tokenizer.")
        weights = _tokenizer_home(os.fspath(model)) if has_files(model) else None
        return scan_in_parts(os.fspath(tokenizer), weights, ScanOptions(**options))
    if has_files(model):
        if files := _tokenizer_home(os.fspath(model)):
            say("Scanning the tokenizer.")
            return scan(files, **options)
    elif not is_url(model) and (parts := _transformers_parts(model)):
        return _scan_in_memory(*parts, options)
    if options["reference"]:
        raise InputError("This model has no tokenizer files to compare; drop --reference.")
    return None


def _tokenizer_home(model: str) -> str | None:
    from lexaudit.core.source import open_source
    from lexaudit.models.adapters.student.card import is_student

    if model.endswith(".py"):
        return None
    source = open_source(model)
    if source.chosen_file and model.lower().endswith(".onnx"):
        from lexaudit.models.adapters.onnx import with_neighbours

        return os.fspath(with_neighbours(source, source.files[0])[0].folder)
    if is_student(source) and "tokenizer_config.json" not in source.files:
        return None
    return model


def _transformers_parts(model: Any) -> tuple[Any, Any] | None:
    parts = model
    if not isinstance(model, tuple):
        parts = getattr(model, "model", None), getattr(model, "tokenizer", None)
    if len(parts) == 2 and all(hasattr(part, "save_pretrained") for part in parts):
        return parts[0], parts[1]
    return None


def _scan_in_memory(model: Any, tokenizer: Any, options: dict[str, Any]) -> "Report":
    """Scan the objects as they are now, which may differ from the files that they came from."""
    from lexaudit.scan.findings.baseline import read_baseline

    with TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)
        model.save_pretrained(folder)
        unnamed: dict[str, Any] = {"baseline": None, "fresh": True}
        report = scan(folder, **options | unnamed)
        # Objects in memory have none of the files that only other loaders read.
        findings = [
            one
            for one in report.findings
            if one.rule not in ("files-missing", "settings-changed")
            or Path(folder, one.file).exists()
        ]
    name = {"model": model.config.name_or_path or type(model).__name__}
    scanned = tuple(one.model_copy(update=name) for one in report.scanned)
    renamed = (
        one.model_copy(
            update=name | {"also": tuple(too.model_copy(update=name) for too in one.also)}
        )
        for one in findings
    )
    marked = read_baseline(options["baseline"]).applied(renamed, scanned)
    return report.model_copy(update={**name, "scanned": scanned, "findings": marked})
