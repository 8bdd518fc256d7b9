"""What `attack` and `audit` share: from the user's arguments to a finished report."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any, Literal

from lexaudit import __version__
from lexaudit.api import run_folder
from lexaudit.api.keywords import sort_options
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.profile import PROFILE_FILE, SavedProfile
from lexaudit.attack.run import RunContext, run_attack
from lexaudit.core.errors import InputError, require_extra
from lexaudit.core.progress import say
from lexaudit.core.report import Report
from lexaudit.data.options import DataOptions
from lexaudit.data.rows import Row
from lexaudit.models.options import ModelOptions

# These change how a run is carried out and not what it finds, so a resumed run may alter them.
_MECHANICS = {
    *("batch_size", "device", "ray", "token_env", "header_env"),
    *("request_size", "concurrency", "rate_limit", "timeout", "retries"),
}
_FILE_SETTINGS = ("teacher", "profile", "sentence_pool", "request_template")

Out = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Destination:
    folder: Path
    numbered: bool = False
    """Take `folder-2` and so on, rather than refuse a folder that is in use."""


@dataclass(frozen=True)
class Request:
    attack: AttackOptions
    data: DataOptions
    model: ModelOptions
    max_flip_rate: float | None
    destination: Destination | None

    @classmethod
    def of(
        cls, out: Out | Destination, max_flip_rate: float | None, options: dict[str, Any]
    ) -> "Request":
        """Sort flat keyword options into their groups, and refuse what is wrong on its face."""
        attack, data, model = sort_options(options, AttackOptions, DataOptions, ModelOptions)
        groups = AttackOptions(**attack), DataOptions(**data), ModelOptions(**model)
        if max_flip_rate is not None and not 0 <= max_flip_rate <= 1:
            raise InputError(f"--max-flip-rate is {max_flip_rate}; give a fraction from 0 to 1.")
        if out is not None and not isinstance(out, Destination):
            out = Destination(Path(out).expanduser())
        if out and not out.numbered:
            run_folder.refuse_foreign(out.folder)
        return cls(*groups, max_flip_rate, out)

    def settings(self) -> dict[str, Any]:
        merged = {**asdict(self.attack), **asdict(self.data), **asdict(self.model)}
        return dict(json.loads(json.dumps(merged)))


def evaluate(
    command: Literal["audit", "attack"],
    model: Any,
    data: Any,
    request: Request,
    scan: Report | None = None,
) -> Report:
    """Attack the model, and report that together with an earlier scan of it."""
    require_extra("models", "polars", "scipy", "textblob", "torch", "transformers")
    from lexaudit.data.read import read_rows
    from lexaudit.models.load import load_classifier

    with closing(load_classifier(model, request.model)) as classifier:
        rows = read_rows(data, request.data, classifier.labels or ())
        scan = scan or Report(command=command, model=classifier.name)
        settings = {**scan.settings, **request.settings()}
        if isinstance(data, str | os.PathLike):
            settings["data"] = os.fspath(data)
        opening = Report(
            command=command,
            model=classifier.name,
            model_hash=classifier.fingerprint(),
            data_hash=_rows_hash(rows),
            seed=request.attack.seed,
            settings=settings,
            max_flip_rate=request.max_flip_rate,
            fail_on=scan.fail_on,
            scanned=scan.scanned,
            findings=scan.findings,
        )

        def work(folder: run_folder.RunFolder | None) -> tuple[Report, SavedProfile | None]:
            known = (request.data.label_map, opening.model_hash, request.model.device)
            context = (
                RunContext(*known, folder.log, folder.add_examples)
                if folder
                else RunContext(*known)
            )
            run = run_attack(classifier, rows, request.attack, context)
            results = {"attack": run.summary, "queries": run.queries, "examples": run.examples}
            return opening.model_copy(update=results), run.profile

        return deliver(opening, request, work, classifier.hash_covers_weights)


def deliver(
    opening: Report,
    request: Request,
    work: Callable[[run_folder.RunFolder | None], tuple[Report, SavedProfile | None]],
    may_replay: bool,
) -> Report:
    """Do the work inside the output folder, if there is one, and write the report to it."""
    if request.destination is None:
        return work(None)[0]
    identity = _identity(opening, request)
    folder = request.destination.folder
    if request.destination.numbered:
        folder = run_folder.first_usable(folder, identity)
    with run_folder.claim(folder, identity, may_replay) as claimed:
        report, profile = work(claimed)
        claimed.finish(report, profile)
    say(f"The full report is in {folder / 'report.html'}")
    return report


def _identity(opening: Report, request: Request) -> dict[str, Any]:
    settings = {name: value for name, value in request.settings().items() if name not in _MECHANICS}
    for name in _FILE_SETTINGS:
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
