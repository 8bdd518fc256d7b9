"""`lexaudit.harden`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from lexaudit.api.attack import attack
from lexaudit.api.evaluation_options import ATTACKED_MODEL
from lexaudit.api.verb import verb
from lexaudit.attack.options import AttackOptions
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, StrPath
from lexaudit.core.output import require_new_folder
from lexaudit.data.options import DATA, Data, DataOptions
from lexaudit.data.rows import Row
from lexaudit.models.options import ModelOptions
from lexaudit.students.options import HardenOptions

if TYPE_CHECKING:
    from lexaudit.core.report import Report
    from lexaudit.models.classifier import Classifier
    from lexaudit.students.hardening.record import Augmentation, Hardening

_ROWS_SUFFIX = ".jsonl"
_OTHER_TABLES = (".csv", ".tsv", ".json", ".parquet", ".xlsx", ".txt", ".gz")


@dataclass(frozen=True)
class HardenCall(HardenOptions, DataOptions, ModelOptions):
    model: Annotated[Any, ATTACKED_MODEL]
    data: Annotated[Data, DATA]
    out: Annotated[
        StrPath, Option("DIR", "A new folder for the model, or a .jsonl file for edited rows.")
    ]
    test_data: Annotated[
        Data | None, Option("FILE", "Rows that the model has not seen; by default some of --data.")
    ] = None


def writes_rows(out: Path) -> bool:
    return out.suffix.lower() == _ROWS_SUFFIX


@verb(HardenCall)
def harden(call: HardenCall) -> "Hardening | Augmentation":
    """Train a model against edits that keep the label, then attack it afresh to see if that helped.

    The reports go in a folder beside `out`, from which an interrupted run resumes. If `out` is a
    .jsonl file, nothing is trained: edited rows are written there, for any kind of model.
    """
    from lexaudit.models.load import load_classifier, use_model

    out = Path(call.out).expanduser()
    if out.suffix.lower() in _OTHER_TABLES:
        raise InputError(f"Edited rows are written as JSON Lines; end --out with {_ROWS_SUFFIX}.")
    # Training runs here. Only the attacks go to a cluster.
    running = replace(call.only(ModelOptions), ray=None)
    load = partial(load_classifier, options=running)
    with use_model(call.model, running) as model:
        # A saved Hugging Face model forgets its teacher, and both attacks must use the same one.
        call = replace(call, teacher=call.teacher or model.teacher)
        if writes_rows(out):
            return _write_rows(call, model, out)
        return _train(call, model, out, load)


def _train(call: HardenCall, model: "Classifier", out: Path, load: Any) -> "Hardening":
    from lexaudit.api.identity import identity, rows_hash
    from lexaudit.api.run_folder import RunFolder
    from lexaudit.students.hardening.record import reports_folder
    from lexaudit.students.hardening.run import HardeningRun, Workshop
    from lexaudit.students.hardening.trainee import can_train

    if not can_train(model):
        raise InputError(
            f"{model.name} has no weights that lexaudit can train. Give a student or a PyTorch "
            f"Hugging Face classifier, or --out rows{_ROWS_SUFFIX} for edited rows to train on."
        )
    if not (reports := reports_folder(out)).exists():
        require_new_folder(out)
    rows = _read(call.data, call, model)
    test = (
        None if call.test_data is None else _read(call.test_data, replace(call, limit=None), model)
    )
    options = call.only(HardenOptions)
    groups = options, call.only(DataOptions), call.only(ModelOptions)
    run_identity = identity("harden", str(model.fingerprint()), rows_hash(rows), groups)
    with RunFolder(reports) as folder:
        folder.begin(run_identity | {"test_data": test and rows_hash(test)}, may_replay=True)
        shop = Workshop(out, reports, folder.log, call.label_map, partial(_attack, call), load)
        return HardeningRun(model, rows, test, options, shop).run()


def _write_rows(call: HardenCall, model: "Classifier", out: Path) -> "Augmentation":
    from lexaudit.students.hardening.augment import augment

    if call.test_data is not None:
        raise InputError("Nothing is tested when --out is a file; drop --test-data.")
    if out.exists():
        raise InputError(f"{out} already exists; choose a new file.")
    require_new_folder(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    rows, options = _read(call.data, call, model), call.only(HardenOptions)
    return augment(model, rows, out, options, call.label_map, partial(_attack, call))


def _read(data: Data, options: DataOptions, model: "Classifier") -> list[Row]:
    from lexaudit.data.placeholders import with_placeholders_unlabelled
    from lexaudit.data.read import read_flag_rows, read_rows
    from lexaudit.students.split import learnable

    read = read_flag_rows if model.flag_at else read_rows
    rows = read(data, options, model.labels or ())
    return learnable(with_placeholders_unlabelled(rows), need_labels=False)


def _attack(
    call: HardenCall, model: Path | None, rows: Sequence[Row], out: Path | None, **changed: Any
) -> "Report":
    options = vars(call.only(AttackOptions)) | vars(call.only(ModelOptions)) | changed
    return attack(model or call.model, list(rows), out=out, label_map=call.label_map, **options)
