"""What a step of training lowers: the loss on its texts, as they are and with a worst nudge."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.nn import functional

from lexaudit.students.fit import fast_arithmetic
from lexaudit.students.hardening.distillation import Taught
from lexaudit.students.hardening.lessons import Course
from lexaudit.students.hardening.trainee import Trainee

STRENGTHS = {"nudges": 0.4, "vectors": 2.5}
"""A text's nudge, as a share of one word vector's length; the weight of an encoder's vectors."""


class Objective(torch.nn.Module):
    """Its weights are the model's, and a map from what its head reads to an encoder's vectors."""

    def __init__(self, trainee: Trainee, course: Course) -> None:
        super().__init__()
        self._trainee, self._course, self.network = trainee, course, trainee.network
        self._nudge = STRENGTHS["nudges"] if course.noise else 0
        head = trainee.head
        # From zero, so that it pulls on the model only once it has been learned.
        shape = course.vector_width, head.in_features
        self.to_vectors = torch.nn.Parameter(head.weight.new_zeros(shape))

    def lower(self, encoded: Sequence[Any], due: Taught, add: Callable[[Any], None]) -> None:
        """`add` takes a loss, and adds its gradient to the step.

        The second pass moves each text's word vectors the way that raises its loss fastest. That
        stands in for the synonyms that no list holds.
        """
        words: list[Any] = []
        with self._on_words(words.append):
            loss = self._loss(encoded, due)
        for one in words:
            one.retain_grad()
        add(loss)
        if self._nudge:
            nudges = map(self._worst_nudge, words)
            with self._on_words(lambda vectors: vectors + next(nudges)):
                add(self._loss(encoded, due))

    def _loss(self, encoded: Sequence[Any], due: Taught) -> Any:
        read: list[Any] = []
        with (
            self._trainee.head.register_forward_pre_hook(lambda _, given: read.extend(given)),
            fast_arithmetic(self.network),
        ):
            logits = self._trainee.logits(encoded)
        logits = logits.float() / self._course.temperature
        loss_of: Any = functional.cross_entropy
        if self._course.independent:
            loss_of = functional.binary_cross_entropy_with_logits
        loss = loss_of(logits, torch.from_numpy(due.scores).to(logits))
        if not (read and len(self.to_vectors)):
            return loss
        # The head of a decoder reads every token.
        own = read[-1].float().reshape(len(logits), -1, read[-1].shape[-1]).mean(1)
        misses = own @ self.to_vectors.T - torch.from_numpy(due.vectors).to(logits)
        return loss + STRENGTHS["vectors"] * misses.square().sum(1).mean()

    def _worst_nudge(self, vectors: Any) -> Any:
        if vectors.grad is None:
            return 0
        direction = functional.normalize(vectors.grad.flatten(1), eps=1e-30).view_as(vectors)
        return self._nudge * vectors.detach().norm(dim=-1).mean() * direction

    @contextmanager
    def _on_words(self, change: Callable[[Any], Any]) -> Iterator[None]:
        """`change` gets each batch of word vectors that is looked up, and may return another."""
        with ExitStack() as stack:
            for table in self._trainee.word_tables:
                stack.enter_context(table.register_forward_hook(lambda *call: change(call[-1])))
            yield
