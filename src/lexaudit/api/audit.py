"""`lexaudit.audit`: scan, attack, one report."""

import os
from collections.abc import Iterable, Mapping
from tempfile import TemporaryDirectory
from typing import Any

from lexaudit.api.evaluation import Destination, Out, Request, deliver, evaluate
from lexaudit.api.scan import scan
from lexaudit.core.errors import InputError
from lexaudit.core.findings import Severity
from lexaudit.core.progress import say
from lexaudit.core.report import Report
from lexaudit.core.source import open_source
from lexaudit.models.adapters.student.card import is_student
from lexaudit.models.load import has_files, is_url


def audit(
    model: Any,
    data: Any = None,
    *,
    out: Out | Destination = None,
    reference: str | os.PathLike[str] | None = None,
    fail_on: Severity | str = Severity.MEDIUM,
    skip: str | Iterable[str] = (),
    ignore: Iterable[str] | Mapping[str, str] = (),
    max_flip_rate: float | None = None,
    **options: Any,
) -> Report:
    """Scan the model's tokenizer and, given `data`, attack it with the methods that suit it.

    Takes the arguments of `scan` and `attack`. Naming a `method` runs that one alone.
    """
    request = Request.of(out, max_flip_rate, {"other_methods": "method" not in options, **options})
    scan_options = {"reference": reference, "fail_on": fail_on, "skip": skip, "ignore": ignore}
    if data is None and max_flip_rate is not None:
        raise InputError("--max-flip-rate needs rows to attack; give --data FILE.")
    scanned = _scan(model, request.model.tokenizer, scan_options)
    if data is not None:
        return evaluate("audit", model, data, request, scanned)
    if scanned is None:
        raise InputError("This model has no tokenizer to scan; give --data FILE to attack it.")
    report = scanned.model_copy(update={"command": "audit"})
    return deliver(report, request, lambda _: (report, None), may_replay=False)


def _scan(model: Any, tokenizer: str | None, options: dict[str, Any]) -> Report | None:
    if tokenizer or has_files(model):
        files = tokenizer or _tokenizer_home(os.fspath(model))
        if files:
            say("Scanning the tokenizer.")
            return scan(files, **options)
    elif not is_url(model) and (parts := _transformers_parts(model)):
        return _scan_in_memory(*parts, options)
    if options["reference"]:
        raise InputError("This model has no tokenizer files to compare; drop --reference.")
    return None


def _tokenizer_home(model: str) -> str | None:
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


def _scan_in_memory(model: Any, tokenizer: Any, options: dict[str, Any]) -> Report:
    """Scan the objects as they are now, which may differ from the files that they came from."""
    with TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)
        model.save_pretrained(folder)
        report = scan(folder, **options)
    name = {"model": model.config.name_or_path or type(model).__name__}
    return report.model_copy(
        update={
            **name,
            "scanned": tuple(one.model_copy(update=name) for one in report.scanned),
            "findings": tuple(one.model_copy(update=name) for one in report.findings),
        }
    )
