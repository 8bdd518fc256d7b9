"""How to reach a model. Importing this is cheap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from lexaudit.core.errors import InputError

Api = Literal["huggingface", "tei", "kserve", "mlflow"]


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """No field holds a secret, so all may be stored in a report."""

    labels: Sequence[str] | None = None
    """Names for the classes, in the order of the model's outputs."""
    logits: bool = False
    device: str | None = None
    tokenizer: str | None = None
    ray: str | None = None
    api: Api | None = None
    request_template: str | Path | None = None
    response_path: str | None = None
    input_name: str | None = None
    token_env: str | None = None
    header_env: Sequence[str] = ()
    """Each is HEADER=VARIABLE."""
    request_size: int = 32
    concurrency: int | None = None
    rate_limit: float | None = None
    """Requests a second, retries included."""
    timeout: float = 60.0
    retries: int = 5

    def __post_init__(self) -> None:
        labels = self.labels
        if labels is not None and (
            isinstance(labels, str) or not all(labels) or not 2 <= len(set(labels)) == len(labels)
        ):
            raise InputError("--labels needs two or more different names, as in negative,positive.")
        if self.api not in (None, *get_args(Api)):
            raise InputError(f"--api is '{self.api}'; choose from {', '.join(get_args(Api))}.")
        for name in ("request_size", "concurrency", "rate_limit", "timeout"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"--{name.replace('_', '-')} is {value}; give a number above 0.")
        if self.retries < 0:
            raise InputError(f"--retries is {self.retries}; give 0 or more.")
