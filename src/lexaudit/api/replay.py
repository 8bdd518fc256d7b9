"""`lexaudit.replay`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from lexaudit.api.evaluation_options import ATTACKED_MODEL
from lexaudit.api.verb import verb
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, StrPath
from lexaudit.regression.replay.options import ReplayOptions

if TYPE_CHECKING:
    from lexaudit.core.report import Report
    from lexaudit.regression.replay.record import Replay


@dataclass(frozen=True)
class ReplayCall(ReplayOptions):
    model: Annotated[Any, ATTACKED_MODEL]
    flips: Annotated[
        "StrPath | Report | Sequence[StrPath | Report]",
        Option("REPORT_DIR_OR_FILE", "A report, or a file of flips.", repeats=True),
    ]

    def __post_init__(self) -> None:
        if hasattr(self.flips, "examples"):
            object.__setattr__(self, "flips", [self.flips])
        super().__post_init__()
        if not self.flips:
            raise InputError("--flips names nothing; give a report's folder or a file of flips.")


@verb(ReplayCall)
def replay(call: ReplayCall) -> "Replay":
    """Put flips that were found before to a model, and fail if any is not fixed.

    `model` is anything that `attack` takes, and `flips` may hold a `Report`.
    """
    from lexaudit.core.progress import say
    from lexaudit.core.wording import count
    from lexaudit.regression.replay.known import FlipSet
    from lexaudit.regression.replay.run import run_replay
    from lexaudit.report.store.flip_files import FlipFile, read_flips

    given: Any = call.flips
    known = FlipSet.of([read_flips(one, call) for one in given], call.doubtful)
    file = None if call.save_fixed is None else FlipFile(call.save_fixed, call)
    result = run_replay(call.model, known, call)
    if file:
        added = file.add([one.flip for one in result.having("fixed") if result.reacted])
        say(f"Added {count(added, 'fixed flip')} to {file.path}.")
    return result
