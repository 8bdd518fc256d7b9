"""How a student is trained."""

from dataclasses import dataclass
from math import inf

from lexaudit.core.errors import InputError
from lexaudit.models.student import Mode


@dataclass(frozen=True)
class TrainOptions:
    mode: Mode = "fine-tune"
    dropout: float = 0.0
    learning_rate: float | None = None
    """By default 0.003 for an LSTM and 0.00002 for an encoder."""
    epochs: int | None = None
    """By default 2, or more for an LSTM on few rows."""
    max_length: int = 256
    held_out: float = 0.1
    seed: int = 0

    def __post_init__(self) -> None:
        require(self.mode in ("frozen", "fine-tune"), "--mode must be frozen or fine-tune")
        require(0 <= self.dropout < 1, "--dropout must be at least 0 and below 1")
        require(self.max_length >= 1, "--max-length must be at least 1")
        require(self.seed >= 0, "--seed must be 0 or more")
        require_schedule(self.learning_rate, self.epochs, self.held_out)


def require_schedule(learning_rate: float | None, epochs: int | None, held_out: float) -> None:
    require(learning_rate is None or 0 < learning_rate < inf, "--learning-rate must be above 0")
    require(epochs is None or epochs >= 1, "--epochs must be at least 1")
    require(0 < held_out < 1, "--held-out must be a fraction between 0 and 1")


def require(condition: bool, rule: str) -> None:
    if not condition:
        raise InputError(f"{rule}.")
