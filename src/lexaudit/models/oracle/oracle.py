"""A model behind a cache, budgets and a count of all that it is sent."""

from collections.abc import Callable, Sequence

from lexaudit.core.run_log import RunLog
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.decision import Decision
from lexaudit.models.oracle.batcher import Batcher
from lexaudit.models.oracle.cache import Output, OutputCache
from lexaudit.models.oracle.queries import CHECKS, Budget, BudgetError, Failure, Query, Reply
from lexaudit.models.oracle.resume import answers_alike
from lexaudit.models.oracle.sender import Sender


class Oracle:
    """Answers queries within their budgets, and sends the model each input only once."""

    def __init__(self, model: Classifier, batch_size: int = 32, log: RunLog | None = None) -> None:
        log = log or RunLog()
        self._model, self._decision = model, Decision()
        self._sender = Sender(model, log)
        self._cache = OutputCache(log, sampling=not model.hash_covers_weights)
        self._batcher = Batcher(self._sender, self._cache, batch_size)
        self.paid = self._cache.paid
        """Inputs that the model was sent, by payer."""

    @property
    def received(self) -> int:
        """Everything that the model was sent, repeats included."""
        return self._sender.received

    @property
    def tokens(self) -> list[int]:
        """How many a chat model has reported reading and writing."""
        return self._sender.tokens

    @property
    def unanswered(self) -> int:
        """Replies that were no answer."""
        outputs = self._cache.outputs.values()
        return sum(isinstance(one, Scores) and bool(one.unanswered) for one in outputs)

    def decide_by(self, decision: Decision) -> None:
        """Read all answers so, past ones too. Until then, the likeliest class is chosen."""
        self._decision = decision

    def check(self, inputs: Sequence[Input], turn: str) -> list[Reply]:
        """Ask afresh, to test the model rather than to search, and so outside any row's budget."""
        return self.ask([Query(item, Budget(1), CHECKS, turn) for item in inputs])

    def ask(
        self, queries: Sequence[Query], advance: Callable[[int], None] = lambda _: None
    ) -> list[Reply]:
        return [self._read(output) for output in self.outputs(queries, advance)]

    def outputs(self, queries: Sequence[Query], advance: Callable[[int], None]) -> list[Output]:
        """As the model gave them, before any decision has read them."""
        outputs, new = self._cache.outputs, dict[str, Query]()
        for query in queries:
            if query.key not in query.budget.asked and query.budget.left < 1:
                raise BudgetError(f"the budget of {query.budget.limit} queries is spent")
            query.budget.asked.add(query.key)
            if query.key not in outputs:
                new.setdefault(query.key, query)
            elif isinstance(outputs[query.key], Scores):
                self._batcher.worked = query
        advance(len(queries) - len(new))
        failed = self._batcher.fetch(list(new.values()), advance)
        return [failed.get(query.key) or outputs[query.key] for query in queries]

    @property
    def resume_checks(self) -> int:
        """The most texts that `still_answers_alike` sends."""
        return 2 * len(self._cache.samples)

    def still_answers_alike(self) -> bool:
        """Repeat some logged queries, edits among them, to notice a model that has changed."""
        outputs, samples = self._cache.outputs, self._cache.samples

        def ask_afresh(inputs: Sequence[Input]) -> list[Output]:
            turn = f"resumed after {self.received}"
            return self.outputs(
                [Query(one, Budget(1), CHECKS, turn) for one in inputs], lambda _: None
            )

        logged = {item: outputs[key] for key, item in samples.items() if key in outputs}
        return answers_alike(logged, ask_afresh, self._model.prompted)

    def _read(self, output: Output) -> Reply:
        if isinstance(output, Failure):
            return output
        if output.unanswered:
            return Failure(output.unanswered, replied=True)
        return self._decision.answer(output)
