"""How often a chat model changes its mind with no edit at all, and what that asks of a flip."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.core.progress import progress
from lexaudit.core.rates import Rate
from lexaudit.models.decision import Answer
from lexaudit.models.oracle import CHECKS, Budget, Oracle, Query, Reply

AGAIN = "again"
MOST_ROWS = 200
MOST_CONFIRMATIONS = 4
_FALSE_FLIPS_ALLOWED = 0.01


@dataclass(frozen=True)
class AnswerNoise:
    """What asking unedited rows a second time showed."""

    rate: Rate
    wavering: frozenset[int]

    @property
    def confirmations(self) -> int:
        """The rounds after which noise alone leaves a flip on at most one row in a hundred.

        A row that gets its answer with chance p adds 2p(1-p) to the noise. A round asks the
        original and the edit, and an edit that does nothing passes it with p(1-p), at most 1/4.
        """
        false_flips = (1.0 if self.rate.high is None else self.rate.high) / 2
        rounds = 1
        while false_flips > _FALSE_FLIPS_ALLOWED and rounds < MOST_CONFIRMATIONS:
            false_flips, rounds = false_flips / 4, rounds + 1
        return rounds


def measure_noise(
    oracle: Oracle, subjects: Sequence[AttackedRow], replies: Mapping[int, Reply]
) -> AnswerNoise:
    """On rows from all over the data. A reply that is no answer is no other decision."""
    answered = [(row, one) for row in subjects if isinstance(one := replies[row.index], Answer)]
    count = min(len(answered), MOST_ROWS)
    sample = [answered[at * len(answered) // count] for at in range(count)]
    queries = [Query(row.input(row.text), Budget(1), CHECKS, AGAIN) for row, _ in sample]
    with progress("Measuring the model's noise", count) as advance:
        second = oracle.ask(queries, advance)
    differs = {
        row.index: now.prediction != before.prediction
        for (row, before), now in zip(sample, second, strict=True)
        if isinstance(now, Answer)
    }
    wavering = frozenset(index for index, changed in differs.items() if changed)
    return AnswerNoise(Rate.of(len(wavering), len(differs)), wavering)
