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
        Option("RATE", "By default, one that suits the model.", above=0),
    ] = None
    epochs: Annotated[
        int | None, Option("N", "By default about 2: more for a small model on few rows.", least=1)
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
    """How to harden. The attack's options say what to train against, and test the result."""

    max_accuracy_loss: Annotated[
        float, Option("FRACTION", "The most accuracy to give up; 0.01 is a point.", least=0, most=1)
    ] = 0.01
    test_rows: Annotated[
        int | None, Option("N", "Rows attacked as a test: 300, or 150 long ones.", least=1)
    ] = None
    held_out: Annotated[
        float, Option("FRACTION", "The largest share of rows not trained on.", above=0, below=1)
    ] = 0.25
    attack_rows: Annotated[
        int, Option("N", "The most rows searched for flips, by methods that need it.", least=1)
    ] = 1000
    copies: Annotated[int, Option("N", "Edits of each row, for an --out file.", least=1)] = 8

    @property
    def most_test_rows(self) -> int:
        return self.test_rows or 300

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.profile:
            raise InputError("Each model needs its own profile; drop --profile.")
        if self.reserved_edits:
            raise InputError("harden tests with the reserved edits by itself; drop that option.")
