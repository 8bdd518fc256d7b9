"""What an outsider has before the first query, and knows when the searches begin."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from lexaudit.attack.methods.options import SearchOptions
from lexaudit.attack.profile.words import SavedProfile
from lexaudit.judge.judge import Judge, JudgeTools
from lexaudit.lexicon.text_kinds import TextKind
from lexaudit.lexicon.vectors import DEFAULT_TEACHER, WordVectors, load_vectors
from lexaudit.models.decision import Answer, Decision


@dataclass(frozen=True)
class Toolkit(JudgeTools):
    """The user's options, and the public models that methods share with the judge."""

    options: SearchOptions
    encoding: str = "utf-8"
    task: str = "classification"
    """Or `entities` or `search`, which have no classes and so no profile."""

    @property
    def teacher(self) -> str:
        """A hub id, a folder or a vectors file."""
        return os.fspath(self.options.teacher or DEFAULT_TEACHER)

    def vectors(self) -> WordVectors:
        return load_vectors(self.teacher)


@dataclass(frozen=True)
class SearchContext:
    """The toolkit, and the answers that are already paid for."""

    toolkit: Toolkit
    decision: Decision
    seen: Sequence[tuple[str, Answer]]
    """Every usable row's text with the model's answer on it."""
    profile: SavedProfile | None = None
    whole_texts: Sequence[str] = ()
    """The same rows in full, where `seen` has only what the model reads."""

    @property
    def text_kind(self) -> TextKind:
        return "queries" if self.toolkit.task == "search" else self.judge.rater.kind_of_text

    @cached_property
    def sides(self) -> list[tuple[str, str]]:
        """Each of those texts, with the side of the decision that it is on."""
        return [(text, self.decision.side(answer)) for text, answer in self.seen]

    @cached_property
    def judge(self) -> Judge:
        """A method may consult it to spare queries, but has no say in what counts."""
        threat = self.toolkit.options.threat or "everyday"
        return Judge(self.toolkit, [text for text, _ in self.seen], threat)
