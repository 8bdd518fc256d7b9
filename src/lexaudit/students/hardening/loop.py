"""The training itself, which resumes after a kill."""

import io
import os
import time
from collections.abc import Sequence
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

import torch

from lexaudit.core.errors import InputError, first_line
from lexaudit.core.output import write_whole
from lexaudit.core.progress import progress, say
from lexaudit.core.run_log import append_text
from lexaudit.students.fit import BATCH_ROWS, Descent, in_parts, shuffled_batches
from lexaudit.students.hardening.answer_key import row_line
from lexaudit.students.hardening.distillation import Taught
from lexaudit.students.hardening.lessons import Course
from lexaudit.students.hardening.objective import Objective
from lexaudit.students.hardening.record import Training
from lexaudit.students.hardening.trainee import Trainee
from lexaudit.students.options import HardenOptions

STATE_FILE, EDITS_FILE = "unfinished-training.pt", "edits.jsonl"
_SECONDS_BETWEEN_SAVES = 120
_WORD_TABLE_BOOST = 4
# Weights times tokens: what one CPU core works through in a few minutes. Reading and editing a
# token costs as much as a small network does.
_USUAL_WORK, _WORK_A_TOKEN = 2.2e12, 1e5
_USUAL_EPOCHS, _MOST_EPOCHS = 2, 26
_TEXTS_TO_LEARN_SYNONYMS, _MOST_EPOCHS_OF_FEW_ROWS = 40_000, 80
"""Few rows get more epochs still, since a synonym has to be met often to be learned."""
_ROWS_FOR_ONE_EPOCH, _ROWS_MEASURED = 15_000, 1000
_TEXTS_FOR_DOUBLE_BATCHES = 64_000
"""A long training takes half as many steps, each twice as large, which is faster."""


class TrainingLoop:
    """A step's texts depend on the seed and its number alone, so resuming changes no result."""

    def __init__(
        self, trainee: Trainee, course: Course, options: HardenOptions, folder: Path
    ) -> None:
        self._trainee, self._course, self._seed = trainee, course, options.seed
        self._state_file, self._edits_file = folder / STATE_FILE, folder / EDITS_FILE
        self._epochs = options.epochs or self._usual_epochs()
        scale = 2 if self._epochs * len(course.lessons) >= _TEXTS_FOR_DOUBLE_BATCHES else 1
        self._batch_rows = scale * BATCH_ROWS
        self._steps_an_epoch = ceil(len(course.lessons) / self._batch_rows)
        self._steps = self._epochs * self._steps_an_epoch
        self._rate = options.learning_rate or scale * trainee.learning_rate
        self._objective = Objective(trainee, course)
        self._descent = Descent(self._objective, self._rate, self._steps, _WORD_TABLE_BOOST)
        self._done = self._edited = 0

    def run(self) -> Training:
        self._resume()
        _without_dropout(self._trainee.network)
        self._saved = time.monotonic()
        with torch.enable_grad(), progress("Training", self._steps, self._done) as advance:
            while self._done < self._steps:
                epoch, first = divmod(self._done, self._steps_an_epoch)
                texts, due = self._course.epoch(epoch)
                lessons = zip(self._course.lessons, texts, strict=True)
                encoded = self._trainee.encode([one.row.input(text) for one, text in lessons])
                lengths = [*map(self._trainee.length, encoded)]
                batches = shuffled_batches(lengths, 1, [self._seed, epoch], self._batch_rows)
                for batch in batches[first:]:
                    self._step(batch, encoded, due)
                    self._note(batch, texts)
                    advance(1)
        self._trainee.network.eval()
        return Training(
            steps=self._steps,
            epochs=self._epochs,
            learning_rate=self._rate,
            edited_texts=self._edited,
            distilled_from=self._course.stronger.name if self._course.stronger else None,
        )

    def _usual_epochs(self) -> int:
        """More for a model that is quick to train."""
        trainee, lessons = self._trainee, self._course.lessons
        if not self._course.noise:
            return _USUAL_EPOCHS
        sample = trainee.encode([one.row.input(one.row.text) for one in lessons[:_ROWS_MEASURED]])
        tokens = max(sum(map(trainee.length, sample)), 1) * len(lessons) / len(sample)
        weights = trainee.weights_a_token(sample[0])
        affordable = round(_USUAL_WORK / ((weights + _WORK_A_TOKEN) * tokens))
        fewest = 1 if len(lessons) >= _ROWS_FOR_ONE_EPOCH else _USUAL_EPOCHS
        wanted = min(_TEXTS_TO_LEARN_SYNONYMS // len(lessons), _MOST_EPOCHS_OF_FEW_ROWS)
        return int(min(max(affordable, fewest), max(_MOST_EPOCHS, wanted)))

    def _step(self, batch: list[int], encoded: Sequence[Any], due: Taught) -> None:
        longest = max(self._trainee.length(encoded[at]) for at in batch)
        for part in in_parts(batch, longest, self._trainee.tokens_a_pass):
            self._objective.lower(
                [encoded[at] for at in part],
                Taught(due.scores[part], due.vectors[part]),
                partial(self._add, len(part) / len(batch)),
            )
        self._descent.step(self._done)
        self._done += 1

    def _add(self, share: float, loss: Any) -> None:
        self._descent.add(share * loss)

    def _note(self, batch: Sequence[int], texts: Sequence[str]) -> None:
        """Write down what a step trained on, and now and then all that resuming needs."""
        lines = [
            row_line(one.row.index, one.row.input(texts[at]), one.label, step=self._done)
            for at in batch
            if texts[at] != (one := self._course.lessons[at]).row.text
        ]
        append_text(self._edits_file, "".join(lines))
        self._edited += len(lines)
        if time.monotonic() - self._saved >= _SECONDS_BETWEEN_SAVES:
            state = {
                "weights": self._objective.state_dict(),
                "optimisers": [one.state_dict() for one in self._descent.optimisers],
                "counts": (self._done, self._edited, self._edits_file.stat().st_size),
            }
            torch.save(state, content := io.BytesIO())
            write_whole(self._state_file, content.getvalue())
            self._saved = time.monotonic()

    def _resume(self) -> None:
        if not self._state_file.exists():
            self._edits_file.unlink(missing_ok=True)
            return
        try:
            state: dict[str, Any] = torch.load(self._state_file, "cpu", weights_only=True)
            self._objective.load_state_dict(state["weights"])
            for optimiser, own in zip(self._descent.optimisers, state["optimisers"], strict=True):
                optimiser.load_state_dict(own)
            self._done, self._edited, size = state["counts"]
            os.truncate(self._edits_file, size)
        except Exception as error:  # `torch.load` raises nothing narrower.
            raise InputError(
                f"Training cannot resume from {self._state_file} ({first_line(error)}); delete "
                "that file to begin it again."
            ) from error
        say(f"Resuming training after step {self._done:,} of {self._steps:,}.")


def _without_dropout(network: torch.nn.Module) -> None:
    """The edits are noise enough, and drawing its masks is slow on a CPU."""
    network.eval()
    for module in network.modules():
        # cuDNN gives an LSTM's gradients only in training mode.
        if isinstance(module, torch.nn.LSTM):
            module.train()
