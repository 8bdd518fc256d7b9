"""How to attack. Importing this is cheap."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from lexaudit.core.errors import InputError

MethodName = Literal["guided", "word-score", "length", "sentence"]
EditedField = Literal["text", "pair"]

DEFAULT_MEANING_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
DEFAULT_FLUENCY_MODEL = "distilbert/distilbert-base-uncased"
DEFAULT_NATURALNESS = 0.03


@dataclass(frozen=True, kw_only=True)
class AttackOptions:
    method: MethodName = "guided"
    other_methods: bool = False
    """Also run the length and sentence methods where they suit, within the same budget."""
    target: str | None = None
    teacher: str | None = None
    """By default the model's declared teacher, or else DistilBERT."""
    profile_queries: int | None = None
    """By default 1,000, and fewer for a small run of the guided method."""
    profile: str | None = None
    """A saved profile of the same model, in place of new queries."""
    budget: int = 15
    seed: int = 0
    neighbours: int = 20
    threshold: float = 0.2
    protect: Sequence[str] = ()
    typos: bool = False
    naturalness: float | None = None
    """The least that `guided` allows an edited sentence; by default DEFAULT_NATURALNESS."""
    edit: EditedField = "text"
    sentence_pool: str | None = None
    meaning_model: str | None = DEFAULT_MEANING_MODEL
    fluency_model: str = DEFAULT_FLUENCY_MODEL
    batch_size: int = 32

    def __post_init__(self) -> None:
        for name, choices in (("method", get_args(MethodName)), ("edit", get_args(EditedField))):
            if getattr(self, name) not in choices:
                raise InputError(
                    f"--{name} is '{getattr(self, name)}'; choose from {', '.join(choices)}."
                )
        least = {"budget": 2, "seed": 0, "neighbours": 1, "batch_size": 1, "profile_queries": 0}
        for name, bound in least.items():
            if (value := getattr(self, name)) is not None and value < bound:
                raise InputError(f"--{name.replace('_', '-')} is {value}; give {bound} or more.")
        if not 0 < self.threshold <= 1:
            raise InputError(f"--threshold is {self.threshold}; give a fraction from 0 to 1.")
        if self.method == "word-score" and self.profile_queries == 0:
            raise InputError("--method word-score needs a profile; raise --profile-queries.")
        if self.typos and self.method != "guided":
            raise InputError("--typos works only with --method guided; drop one of the two.")
        if self.naturalness is not None and not 0 < self.naturalness < 1:
            raise InputError(
                f"--naturalness is {self.naturalness}; give a fraction between 0 and 1."
            )
        if self.naturalness is not None and self.method != "guided":
            raise InputError("--naturalness works only with --method guided; drop one of the two.")
        if isinstance(self.protect, str):
            object.__setattr__(self, "protect", (self.protect,))
        for pattern in self.protect:
            try:
                re.compile(pattern)
            except re.error as error:
                raise InputError(
                    f"--protect '{pattern}' is not a regular expression ({error}); "
                    "put a backslash before special characters."
                ) from None
