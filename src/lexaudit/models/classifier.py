"""What lexaudit needs from a model under test."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lexaudit.core.spans import Span
from lexaudit.models.options import USUAL_TOP_K, TaskName

Input = str | tuple[str, str]
"""A text, or a sentence pair."""
Work = Callable[[Sequence[Any]], list[Any]]
"""A function that can be pickled, and that gives a result for each item."""
Spread = Callable[[Work, Sequence[Any]], list[Any]]


def run_here(work: Work, items: Sequence[Any]) -> list[Any]:
    return work(items)


@dataclass(frozen=True, slots=True)
class Scores:
    """What a model said of one input. Only a `Decision` says what that decides."""

    probabilities: Mapping[str, float]
    """For every class, for the top ones alone, or empty if the model gives only a label."""
    stated: str | None = None
    """The label, if the model named one. A threshold can part it from the top score."""
    unanswered: str | None = None
    """Why a chat model's reply was no answer, as when it refused."""
    spans: tuple[Span, ...] | None = None
    """A tagger's entities, in order."""
    leads: tuple[tuple[int, int, float], ...] = ()
    """Each word's start and end, and how far its entity type leads the next, in log-odds."""
    ranking: tuple[tuple[str, float | None], ...] | None = None
    """A search model's best documents in order: each id, with its score if that is known."""
    token_outputs: tuple[int, ...] = ()
    """A tagger's class for each token, or the ids of a translation."""


class Classifier(ABC):
    """A model under test."""

    name: str
    """Safe to print and store: it holds no secret."""
    task: TaskName | None = "classification"
    """None for a function or an endpoint, whose answers will show it."""
    labels: tuple[str, ...] | None = None
    """The classes or tags in the model's own order, if it says them without being queried."""
    documents: Mapping[str, str] = {}
    """A search model's corpus by id, if lexaudit holds it."""
    top_k: int = USUAL_TOP_K
    """How many of a search model's hits are used."""
    reranks: bool = False
    """Whether it is sent each query together with a JSON list of the documents to rank."""
    multi_label: bool = False
    """Whether it is known to score each label on its own."""
    flag_at: Mapping[str, float] = {}
    """The thresholds as they were given. Empty for a model that chooses its likeliest class."""
    teacher: str | None = None
    """The public upstream that the model declares."""
    revision: str | None = None
    """The hub commit that was loaded."""
    tells_window: bool = False
    """Whether `window` is the truth. If not, the model may read any part of a long text."""
    hash_covers_weights: bool = False
    """Whether an equal `fingerprint` proves an equal model, as a wrapper's source does not."""
    retried: int = 0
    """Texts sent again after a failed request."""
    prompted: bool = False
    """Whether it is a chat model: each text is a request, and its answers are expected to vary."""
    tokens_used: tuple[int, int] = (0, 0)
    """How many a chat model has reported reading and writing."""
    concurrency: int = 1
    """How many calls of `predict` may run at once, each on its own thread."""

    @abstractmethod
    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        """Answer one batch, in order.

        A ModelError is taken to be about one of these inputs, or their number, and costs at most
        that row. Any other error ends the run.
        """

    @abstractmethod
    def fingerprint(self) -> str | None:
        """A SHA-256 that changes when the model does, or None if that cannot be known."""

    def network_hash(self) -> str | None:
        """Equal for two models that differ at most in their tokenizers. None if that is unknown."""
        return None

    def tokens(self, item: Input) -> Any:
        """All that the network is given of an input, as JSON values. None if that is unknown."""
        return None

    def size(self, item: Input) -> int:
        """The input's length as the model sees it, for batching like with like."""
        return len(item) if isinstance(item, str) else sum(map(len, item))

    def window(self, item: Input, field: int = 0) -> tuple[int, int]:
        """The character span of a text, or of one field of a pair, that the model reads."""
        return 0, len(item if isinstance(item, str) else item[field])

    def spread(self, work: Work, items: Sequence[Any]) -> list[Any]:
        """Do lexaudit's own heavy work on the machines that run this model."""
        return run_here(work, items)

    def close(self) -> None:  # noqa: B027
        """Release connections or workers."""
