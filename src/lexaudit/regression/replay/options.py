"""Which flips are replayed, and how many may fail. Importing this is cheap."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, get_args

from lexaudit.attack.options import BATCH_SIZE, EditedField
from lexaudit.core.options import Option, StrPath
from lexaudit.data.options import LABEL_MAP, FileOptions
from lexaudit.models.options import ModelOptions


@dataclass(frozen=True, kw_only=True)
class ReplayOptions(FileOptions, ModelOptions):
    """What `replay` takes besides the model and the flips."""

    panel = "Replay"

    tolerance: Annotated[
        float, Option("FRACTION", "The share of the flips that may fail.", least=0, below=1)
    ] = 0.0
    doubtful: Annotated[bool, Option(None, "Also replay the flips that read unnaturally.")] = False
    save_fixed: Annotated[
        StrPath | None, Option("FILE", "Add the fixed flips to this .jsonl file, for --flips.")
    ] = None
    edit: Annotated[
        EditedField | None,
        Option(
            None, "The edited field of a pair, if a file omits it.", choices=get_args(EditedField)
        ),
    ] = None
    label_map: Annotated[Mapping[str, str], LABEL_MAP] = field(default_factory=dict)
    batch_size: Annotated[int, BATCH_SIZE] = 32
