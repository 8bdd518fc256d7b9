"""`lexaudit.harden`."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from lexaudit.api.attack import attack
from lexaudit.api.evaluation_options import ATTACKED_MODEL
from lexaudit.api.load import load
from lexaudit.api.verb import verb
from lexaudit.attack.options import AttackOptions
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, StrPath
from lexaudit.core.output import require_new_folder
from lexaudit.core.wording import count
from lexaudit.data.options import DATA, Data, DataOptions
from lexaudit.data.rows import Row
from lexaudit.models.loaded import LoadedModel
from lexaudit.models.options import ModelOptions
from lexaudit.students.options import HardenOptions

if TYPE_CHECKING:
    from lexaudit.core.report import Report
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
    out = Path(call.out).expanduser()
    if out.suffix.lower() in _OTHER_TABLES:
        raise InputError(f"Edited rows are written as JSON Lines; end --out with {_ROWS_SUFFIX}.")
    with ExitStack() as stack:
        model = call.model
        if not (isinstance(model, LoadedModel) and model.options == _here(call)):
            model = stack.enter_context(load(model, **vars(_here(call))))
        # A saved Hugging Face model forgets its teacher, and all attacks must be alike.
        call = replace(call, teacher=call.teacher or model.adapter.teacher)
        call = call.with_threat(bool(call.flag_at))
        return _write_rows(call, model, out) if writes_rows(out) else _train(call, model, out)


def _train(call: HardenCall, model: LoadedModel, out: Path) -> "Hardening":
    from lexaudit.api.identity import identity, rows_hash
    from lexaudit.api.run_folder import RunFolder
    from lexaudit.students.hardening.record import reports_folder
    from lexaudit.students.hardening.run import HardeningContext, HardeningRun
    from lexaudit.students.hardening.trainee import can_train

    if not can_train(model.adapter):
        raise InputError(
            f"{model.adapter.name} has no weights that lexaudit can train. Give a student or a "
            f"PyTorch Hugging Face classifier, or --out rows{_ROWS_SUFFIX} for rows to train on."
        )
    if not (reports := reports_folder(out)).exists():
        require_new_folder(out)
    _, rows = _read(call.data, call, model)
    test = (
        None
        if call.test_data is None
        else _read(call.test_data, replace(call, limit=None), model)[1]
    )
    call = call.with_variations()
    options = call.only(HardenOptions)
    groups = options, call.only(DataOptions), call.only(ModelOptions)
    run_identity = identity("harden", str(model.adapter.fingerprint()), rows_hash(rows), groups)
    with RunFolder(reports) as folder:
        folder.begin(run_identity | {"test_data": test and rows_hash(test)}, may_replay=True)
        context = HardeningContext(
            out,
            reports,
            folder.log,
            call.label_map,
            _rewordings(call, [*rows, *(test or ())]),
            partial(_attack, call),
            partial(load, **vars(_here(call))),
        )
        return HardeningRun(model, rows, test, options, context).run()


def _write_rows(call: HardenCall, model: LoadedModel, out: Path) -> "Augmentation":
    from lexaudit.students.hardening.task_rows import write_task_rows
    from lexaudit.students.hardening.written_rows import write_rows

    if call.test_data is not None:
        raise InputError("Nothing is tested when --out is a file; drop --test-data.")
    if call.distil_from and not call.refuses_to_distil:
        raise InputError("Nothing is trained when --out is a file; drop --distil-from.")
    if out.exists():
        raise InputError(f"{out} already exists; choose a new file.")
    require_new_folder(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    (task, rows), options = _read(call.data, call, model), call.only(HardenOptions)
    if task:
        return write_task_rows(model.adapter, task, rows, out, options, _rewordings(call, rows))
    return write_rows(
        model, rows, out, options, call.label_map, _rewordings(call, rows), partial(_attack, call)
    )


def _here(call: HardenCall) -> ModelOptions:
    """Training runs here. Only the attacks go to a cluster."""
    return replace(call.only(ModelOptions), ray=None)


def _read(data: Data, options: DataOptions, model: LoadedModel) -> tuple[str | None, list[Row]]:
    """With the task, unless it is to classify."""
    from lexaudit.api.rows import read_for, task_by_asking
    from lexaudit.data.placeholders import with_placeholders_unlabelled
    from lexaudit.students.split import learnable

    task, rows = read_for(model.adapter, data, options)
    task = task or task_by_asking(model.adapter, rows)
    if task in ("entities", "search"):
        return task, rows
    return None, learnable(with_placeholders_unlabelled(rows), need_labels=False)


def _rewordings(call: HardenCall, rows: list[Row]) -> Callable[[str], list[str]]:
    from lexaudit.attack.methods.paraphrase.store import Store
    from lexaudit.core.progress import say

    store = Store(call.rewordings, call.encoding, may_be_new=bool(call.llm))
    texts = [text for row in rows for text in (row.text, row.pair or "")]
    if call.rewordings and (others := store.rows_other_than(texts)):
        say(f"The rewordings of {count(others, 'text')} matched no row, and are left out.")
    return lambda text: [
        one.text for one in store.of(text) if not one.judgement or one.judgement.chance > 0.5
    ]


def _attack(
    call: HardenCall, model: Any, rows: Sequence[Row], out: Path | None, **changed: Any
) -> "Report":
    options = vars(call.only(AttackOptions)) | vars(call.only(ModelOptions)) | changed
    return attack(model, list(rows), out=out, label_map=call.label_map, **options)
