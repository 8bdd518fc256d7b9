"""What an outsider has before the first query, and knows when the searches begin."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from lexaudit.attack.methods.options import DEFAULT_FLUENCY_MODEL
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.profile.words import SavedProfile
from lexaudit.judge.entailment import Entailment
from lexaudit.judge.llm import Llm
from lexaudit.lexicon.vectors import DEFAULT_TEACHER, WordVectors, load_vectors
from lexaudit.models.classifier import Spread, run_here
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.helpers.handle import HelperHandle
from lexaudit.models.helpers.masked_lm import load_masked_lm


@dataclass(frozen=True)
class Toolkit:
    """The user's options, and the public models that methods share."""

    options: AttackOptions
    device: str | None = None
    encoding: str = "utf-8"
    llm: Llm | None = None
    spread: Spread = run_here
    """Where the helper models run."""

    @property
    def teacher(self) -> str:
        """A hub id, a folder or a vectors file."""
        return os.fspath(self.options.teacher or DEFAULT_TEACHER)

    def vectors(self) -> WordVectors:
        return load_vectors(self.teacher)

    @cached_property
    def entailment(self) -> Entailment | None:
        """None if the meaning check is off."""
        model = self.options.meaning_model
        return Entailment(os.fspath(model), self.device, self.spread) if model else None

    @property
    def language_model(self) -> HelperHandle:
        """The masked language model that helps to rate naturalness."""
        name = os.fspath(self.options.fluency_model)
        is_default = name == DEFAULT_FLUENCY_MODEL
        return HelperHandle(load_masked_lm, name, is_default, self.device, self.spread)


@dataclass(frozen=True)
class SearchContext:
    """The toolkit, and the answers that are already paid for."""

    toolkit: Toolkit
    decision: Decision
    seen: Sequence[tuple[str, Answer]]
    """Every usable row's text with the model's answer on it."""
    profile: SavedProfile | None = None
