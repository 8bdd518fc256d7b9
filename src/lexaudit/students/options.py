"""How to train and how to harden. Importing this is cheap."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from lexaudit.attack.options import AttackOptions
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, SeedOptions

Mode = Literal["frozen", "fine-tune"]


@dataclass(frozen=True, kw_only=True)
class FitOptions(SeedOptions):
    """The schedule of any training."""

    learning_rate: Annotated[
        float | None,
        Option("RATE", "A student's own, or 0.003 for an LSTM, 0.00002 for an encoder.", above=0),
    ] = None
    epochs: Annotated[
        int | None, Option("N", "By default 2, or more for a new LSTM on few rows.", least=1)
    ] = None


@dataclass(frozen=True, kw_only=True)
class TrainOptions(FitOptions):
    """How to make a student."""

    mode: Annotated[
        Mode, Option(None, "Whether the teacher's weights change.", choices=get_args(Mode))
    ] = "fine-tune"
    dropout: Annotated[float, Option("P", "The dropout rate.", least=0, below=1)] = 0.0
    max_length: Annotated[int, Option("N", "How many tokens the student reads.", least=1)] = 256
    held_out: Annotated[
        float, Option("FRACTION", "The share of rows kept for measuring.", above=0, below=1)
    ] = 0.1


@dataclass(frozen=True, kw_only=True)
class HardenOptions(FitOptions, AttackOptions):
    """How to harden. The same attack makes the training examples and judges the result."""

    attack_rows: Annotated[int, Option("N", "The most rows attacked for examples.", least=1)] = 1000
    test_rows: Annotated[int, Option("N", "The most rows attacked as a test.", least=1)] = 300
    held_out: Annotated[
        float, Option("FRACTION", "The largest share of rows kept for that.", above=0, below=1)
    ] = 0.25

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.profile:
            raise InputError("Each model needs its own profile; drop --profile.")
