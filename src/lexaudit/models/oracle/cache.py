"""The model's outputs so far, kept in memory and in the run log."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter

from lexaudit.core.run_log import RunLog
from lexaudit.models.classifier import Input, Scores
from lexaudit.models.oracle.queries import Failure, Query

Output = Scores | Failure
_SCORES = TypeAdapter(Scores)
# Of later queries, one in eight: a change that touches 40 answers goes unseen once in 200 times.
_FIRST_SAMPLES, _SAMPLED_KEYS = 16, ("0", "1")


class OutputCache:
    """Outputs by the key of their query. It stores every field of one, and interprets none."""

    def __init__(self, log: RunLog, sampling: bool) -> None:
        """With `sampling`, some inputs are logged too, for a resumed run to ask again."""
        self._log, self._sampling = log, sampling
        self.samples: dict[str, Input] = {
            key: item if isinstance(item, str) else tuple(item)
            for batch in log.entries("samples")
            for key, item in batch.items()
        }
        self.outputs: dict[str, Output] = {}
        self.paid: Counter[str] = Counter()
        for batch in log.entries("replies"):
            for key, payer, *stored in batch:
                self.outputs[key] = _from_log(stored)
                self.paid[payer] += 1

    def add(self, batch: Sequence[tuple[Query, Output]]) -> None:
        answered = [q for q, output in batch if isinstance(output, Scores) and not q.turn]
        new = {
            query.key: query.input
            for number, query in enumerate(answered if self._sampling else (), len(self.samples))
            if number < _FIRST_SAMPLES or query.key.startswith(_SAMPLED_KEYS)
        }
        if new:
            self._log.append("samples", new)
            self.samples |= new
        self._log.append("replies", [[q.key, q.payer, _for_log(output)] for q, output in batch])
        for query, output in batch:
            self.outputs[query.key] = output
            self.paid[query.payer] += 1


def _for_log(output: Output) -> Any:
    if isinstance(output, Failure):
        return output.message
    return _SCORES.dump_python(output, exclude_defaults=True)


def _from_log(stored: list[Any]) -> Output:
    if len(stored) > 1:  # versions 1 and 2 of the log
        stated, detail, *why = stored
        return Failure(detail) if isinstance(detail, str) else Scores(detail, stated, *why)
    return Failure(stored[0]) if isinstance(stored[0], str) else _SCORES.validate_python(stored[0])
