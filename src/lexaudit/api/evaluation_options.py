"""The options that `attack` and `audit` share. Importing this is cheap."""

from dataclasses import dataclass
from typing import Annotated

from lexaudit.attack.options import AttackOptions
from lexaudit.core.options import Option, StrPath
from lexaudit.data.options import DataOptions
from lexaudit.gate.options import GateOptions
from lexaudit.models.options import ModelOptions

ATTACKED_MODEL = Option("MODEL", "A hub id, a folder, file.py:function or a URL.", argument=True)


class NumberedFolder(str):
    """An `out` that becomes `out-2` and so on, rather than refuse a folder that is in use."""


DEFAULT_FOLDER = NumberedFolder("lexaudit-report")


@dataclass(frozen=True, kw_only=True)
class EvaluationOptions(GateOptions, AttackOptions, DataOptions, ModelOptions):
    out: Annotated[
        StrPath | None,
        Option("DIR", f"The report folder; by default {DEFAULT_FOLDER}.", shapes_results=False),
    ] = None
    verdicts: Annotated[
        StrPath | None,
        Option("FILE", "An earlier review.json, to narrow the estimate.", shapes_results=False),
    ] = None
