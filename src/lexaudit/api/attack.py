"""`lexaudit.attack`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from lexaudit.api.evaluation_options import ATTACKED_MODEL, EvaluationOptions
from lexaudit.api.verb import verb
from lexaudit.data.options import DATA, Data

if TYPE_CHECKING:
    from lexaudit.core.report import Report


@dataclass(frozen=True)
class AttackCall(EvaluationOptions):
    model: Annotated[Any, ATTACKED_MODEL]
    data: Annotated[Data, DATA]


@verb(AttackCall)
def attack(call: AttackCall) -> "Report":
    """Measure how cheaply a classifier's decisions flip while the meaning holds.

    `model` may also be a function, a scikit-learn pipeline or a `transformers` pipeline, and `data`
    a list of texts, (text, label) pairs or dictionaries. With `out`, the report is also written
    there and an interrupted run resumes.
    """
    from lexaudit.api.evaluation import evaluate
    from lexaudit.api.run_folder import RunFolder

    with RunFolder(call.out) as folder:
        return evaluate("attack", call.model, call.data, call, folder)
