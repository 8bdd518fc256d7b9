"""Any classifier, as one side of a comparison."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from lexaudit.comparison.sides.side import Checkpoint, Network, Side
from lexaudit.core.errors import InputError
from lexaudit.core.source import Source
from lexaudit.models.adapters.adjusted import Adjusted
from lexaudit.models.adapters.student.card import StudentCard
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.errors import ModelError
from lexaudit.models.load import load_classifier
from lexaudit.models.options import ModelOptions
from lexaudit.models.oracle import Budget, Failure, Oracle, Query

if TYPE_CHECKING:
    from lexaudit.models.adapters.student.classifier import Student


class CheckpointClassifier(Side):
    """A `transformers` classifier, whose ids can be seen."""

    def __init__(self, checkpoint: Checkpoint, options: ModelOptions) -> None:
        self._checkpoint, self._options = checkpoint, options
        self.name, self.identity = checkpoint.name, checkpoint.identity
        self.labels = tuple(options.labels or checkpoint.labels)

    def encode(self, item: Input) -> Any:
        tokenizer = self._checkpoint.tokenizer
        encoded = dict(tokenizer(*((item,) if isinstance(item, str) else item), verbose=False))
        if len(encoded["input_ids"]) > self._checkpoint.token_limit:
            encoded["cut"] = [tokenizer.model_max_length, tokenizer.truncation_side]
        return encoded

    def job(self, item: Input) -> Input:
        return item

    def builder(self) -> Callable[[], Network]:
        model = self._checkpoint.model
        if not isinstance(model, Source):
            model = model, self._checkpoint.tokenizer
        else:
            model = f"{model.repo}@{model.revision}" if model.repo else model.name
        return partial(_load, model, self._options)

    def decode(self, item: Input, output: Any) -> Answer:
        return Decision().answer(Scores(*output))


class OpaqueClassifier(Side):
    """A function, an endpoint or the like, whose ids cannot be seen. The caller closes it."""

    spreads = False

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self.name, self.labels = classifier.name, classifier.labels or ()

    def encode(self, item: Input) -> Any:
        return None

    def job(self, item: Input) -> Input:
        return item

    def builder(self) -> Callable[[], Network]:
        return partial(_network, self._classifier)

    def decode(self, item: Input, output: Any) -> Answer:
        return Decision().answer(Scores(*output))


class StudentClassifier(OpaqueClassifier):
    """A student from `train`, perhaps under other names for its classes."""

    def __init__(self, classifier: Classifier, student: "Student") -> None:
        super().__init__(classifier)
        self.student, self.identity = student, student.network_hash()

    def encode(self, item: Input) -> Any:
        return self.student.tokens(item)


def side_of(classifier: Classifier) -> OpaqueClassifier:
    inner: Any = classifier.inner if isinstance(classifier, Adjusted) else classifier
    # Importing the class would load PyTorch for a function or a URL too.
    if isinstance(getattr(inner, "card", None), StudentCard):
        return StudentClassifier(classifier, inner)
    return OpaqueClassifier(classifier)


def _load(model: Any, options: ModelOptions) -> Network:
    return _network(load_classifier(model, options))


def _network(classifier: Classifier) -> Network:
    """The classifier behind an oracle, which finds out how many texts it takes at once."""
    if classifier.flag_at:
        raise InputError(
            f"{classifier.name} flags texts at thresholds, and compare reads one class a text; "
            "wrap each model in a function that returns its decision as a label."
        )
    oracle = Oracle(classifier)

    def answer(items: Sequence[Input]) -> list[Any]:
        outputs = []
        for reply in oracle.ask([Query(item, Budget(1), "") for item in items]):
            if isinstance(reply, Failure):
                raise ModelError(reply.message)
            outputs.append([dict(reply.probabilities), reply.label])
        return outputs

    return answer
