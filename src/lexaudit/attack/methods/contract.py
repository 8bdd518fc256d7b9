"""The contract between a search and the runner.

A search is a generator. It yields requests and is sent their results, so it does no I/O, and the
runner can batch the requests of many rows, count them and resume them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal, TypeVar

import numpy as np

from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.attack.profile.shadow import Shadow
from lexaudit.attack.profile.words import Measure, commonest_words
from lexaudit.core.attack_records import Attempt, Curve, Threat
from lexaudit.core.edits import Edit
from lexaudit.core.rates import Rate
from lexaudit.lexicon.words import Word, clear_of, find_words
from lexaudit.models.decision import Answer, Decision, Floats

MOST_WORDS = 2000

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Ask:
    """A request for the model's answers on the row's text, with each set of edits applied."""

    variants: Sequence[Sequence[Edit]]


@dataclass(frozen=True)
class Consult:
    """A request to a public helper model. Those with an equal `helper` share a batch."""

    helper: Callable[[list[Any]], Sequence[Any]]
    items: Sequence[Any]


Steps = Generator[Ask | Consult, Any, Result]


def ask(variants: Sequence[Sequence[Edit]]) -> Steps[list[Answer]]:
    """`answers = yield from ask(...)`. Asking past the task's budget is an error."""
    answers: list[Answer] = yield Ask(variants)
    return answers


def consult(
    helper: Callable[[list[Item]], Sequence[Result]], items: Sequence[Item]
) -> Steps[list[Result]]:
    """`results = yield from consult(...)`, one result an item."""
    results: list[Result] = yield Consult(helper, items)
    return results


@dataclass(frozen=True)
class Task:
    """One correctly classified row to attack."""

    index: int
    text: str
    answer: Answer
    """The model's answer on the unedited text."""
    decision: Decision
    budget: int
    """How many more texts this search may send; at least 1."""
    window: tuple[int, int]
    """The span of `text` that the model reads."""
    seed: int
    protected: tuple[tuple[int, int], ...] = ()
    """Spans that the user wants left as they are."""
    language: str | None = None
    """Its ISO 639 code, or None if it may be English."""
    threat: Threat = "everyday"
    """Who is editing this row. A false alarm is always an everyday matter."""

    @property
    def side(self) -> str:
        return self.decision.side(self.answer)

    def is_flip(self, answer: Answer) -> bool:
        return self.decision.is_flip(self.answer, answer)

    def read(self, answer: Answer, edits: Sequence[Edit]) -> Answer:
        """The runner passes every answer on an edited text through this."""
        return self.decision.read(answer, edits)

    def words(self) -> list[Word]:
        """The words that the model reads, up to the cap on work for one row."""
        start, end = self.window
        inside = (word for word in find_words(self.text) if start <= word.start and word.end <= end)
        return list(islice(inside, MOST_WORDS))

    def may_edit(self, start: int, end: int) -> bool:
        return clear_of(self.protected, start, end)

    def allows(self, edit: Edit) -> bool:
        """Whether the model would read this edit, and the user permits it."""
        first, last = self.window
        return first <= edit.start and edit.end <= last and self.may_edit(edit.start, edit.end)

    def random(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.index])


@dataclass(frozen=True)
class Proposal:
    """A search's last word. The runner accepts it only if the model's answer on it is a flip."""

    edits: tuple[Edit, ...] = ()
    """Empty when the search found nothing."""
    lessons: list[Any] = field(default_factory=list)
    """JSON values for `Method.learn`; a resumed run reads them back."""
    first_flip: int | None = None
    """How many queries reached a flip as good as this one, if later ones only made it smaller."""
    more: tuple[tuple[Edit, ...], ...] = ()
    """Other sets of edits that flipped the row, each for a reason of its own."""


def try_each(task: Task, variants: Sequence[tuple[Edit, ...]]) -> Steps[Proposal]:
    """The whole of a method that does not search: it proposes every set of edits that flips."""
    answers = (yield from ask(variants)) if variants else []
    flips = (edits for edits, answer in zip(variants, answers, strict=True) if task.is_flip(answer))
    return Proposal(more=tuple(flips))


class Method(ABC):
    """A search for edits. It only proposes: the runner checks the flip, and the judge rates it."""

    queries_wanted: int
    """The most queries that the search can use on one row."""
    shares = 1
    """Its weight when several searches divide a row's budget."""
    english_only = False
    """If so, the runner leaves rows in other languages untried."""
    scope: Literal["context", "entities"] | None = None
    """For a tagger, the part of a row that it keeps to."""
    edits_characters = False
    """If so, its flips are tried again through `clean_text`."""
    needs_meaning_check = True
    """If so, the entailment model is fetched before any query is spent."""
    in_headline = True
    """False for the user's own variations, so that writing a test never worsens the flip rate."""
    shadow: Shadow | None = None
    """The word scores that it works from, for the report."""

    def __init__(self, context: SearchContext) -> None:
        self._context = context

    @staticmethod  # noqa: B027
    def prepare(toolkit: Toolkit) -> None:
        """Load helpers and read files, so that bad input shows before any query is spent."""

    @staticmethod
    def suits(context: SearchContext) -> bool:
        """Whether it is worth running unasked."""
        return True

    @staticmethod
    def profile_size(rows: int) -> int | None:
        """How many single words to score by default. None if it needs no profile."""
        return None

    @staticmethod
    def measure_profile(context: SearchContext, measure: Measure, count: int) -> dict[str, Floats]:
        texts = (text for text, _ in context.seen)
        return measure(commonest_words(texts, context.toolkit.vectors(), count))

    @abstractmethod
    def search(self, task: Task) -> Steps[Proposal]:
        """Look for a flip. Must not change the method's state: only `learn` may."""

    def learn(self, lessons: Sequence[list[Any]]) -> None:  # noqa: B027
        """Take in the lessons of a wave of finished rows, in row order."""

    def observe(self, results: Sequence[tuple[Task, Attempt]]) -> None:  # noqa: B027
        """See what another method has just made of a wave of rows."""

    def names_lost(self) -> dict[str, Rate]:
        """For a method that exchanges people's names: see `MethodSummary`."""
        return {}

    def describe(
        self, results: Sequence[tuple[Task, Attempt]]
    ) -> tuple[Sequence[Curve], Sequence[str]]:
        """Curves and sentences for the report, from every row that this method attacked."""
        return (), ()
