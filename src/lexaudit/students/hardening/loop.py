"""The training itself: fresh edits at every step, checkpoints, and resuming after a kill."""

import io
import os
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import torch

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.core.errors import InputError, first_line
from lexaudit.core.output import write_whole
from lexaudit.core.progress import progress, say
from lexaudit.core.run_log import append_text
from lexaudit.models.decision import Floats
from lexaudit.students.fit import Descent, in_parts, shuffled_batches
from lexaudit.students.hardening.objective import label_loss, paired_loss
from lexaudit.students.hardening.record import JudgedWeights, Training
from lexaudit.students.hardening.trained_on import row_line
from lexaudit.students.hardening.trainee import Trainee
from lexaudit.students.hardening.validation import Validation, best_of
from lexaudit.students.hardening.variation import Variation
from lexaudit.students.hardening.verdict import is_within
from lexaudit.students.options import HardenOptions

STATE_FILE, EDITS_FILE = "unfinished-training.pt", "edits.jsonl"
_CHECKPOINTS = 4
_SHARES = (0.75, 0.5, 0.25)
_SECONDS_BETWEEN_SAVES = 120
_WORD_TABLE_BOOST = 4
# Weights times tokens: what one CPU core works through in a few minutes. Reading and editing a
# token costs as much as a small network does.
_USUAL_WORK, _WORK_A_TOKEN = 4e11, 1e5
_USUAL_EPOCHS, _MOST_EPOCHS = 2, 8
_ROWS_FOR_ONE_EPOCH = 15_000

Weights = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Lesson:
    row: AttackedRow
    label: str
    scores: Floats
    number: int | None
    """Its place among the texts of the `Variation`. A flip that was found has none."""


class TrainingLoop:
    """A step's draws depend on the seed and its number alone, so resuming changes no result."""

    def __init__(
        self,
        trainee: Trainee,
        lessons: Sequence[Lesson],
        variation: Variation,
        validation: Validation,
        independent: bool,
        options: HardenOptions,
        folder: Path,
    ) -> None:
        self._trainee, self._lessons, self._variation = trainee, lessons, variation
        self._validation, self._independent, self._options = validation, independent, options
        self._state_file, self._edits_file = folder / STATE_FILE, folder / EDITS_FILE
        self._network = trainee.network
        self._encoded = trainee.encode([one.row.input(one.row.text) for one in lessons])
        lengths = list(map(trainee.length, self._encoded))
        self._epochs = options.epochs or self._usual_epochs(sum(lengths))
        self._batches = shuffled_batches(lengths, self._epochs, options.seed)
        self._rate = options.learning_rate or trainee.learning_rate
        self._descent = Descent(self._network, self._rate, len(self._batches), _WORD_TABLE_BOOST)
        self._original = self._weights()
        self._noise = trainee.noise * float(
            trainee.word_table.weight.detach().square().mean().sqrt()
        )
        trainee.tie(variation.synonyms())
        self._best: Weights = {}
        self._checkpoints: list[JudgedWeights] = []
        self._edited: list[int] = []
        """How many edited texts each finished step trained on."""

    def run(self) -> Training:
        """Leaves the network with the weights of the checkpoint that it keeps."""
        steps = len(self._batches)
        stops = {ceil(steps * (1 + at) / _CHECKPOINTS) for at in range(_CHECKPOINTS)}
        self._resume()
        _without_dropout(self._network)
        saved = time.monotonic()
        with torch.enable_grad(), progress("Training", steps, len(self._edited)) as advance:
            for step in range(len(self._edited), steps):
                self._step(step)
                if step + 1 in stops:
                    self._judge(step + 1)
                if step + 1 in stops or time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                    self._save()
                    saved = time.monotonic()
                advance(1)
        self._fall_back()
        kept = best_of(self._checkpoints, self._options.max_accuracy_loss)
        self._network.load_state_dict(self._best)
        self._network.eval()
        return Training(
            steps=steps,
            epochs=self._epochs,
            learning_rate=self._rate,
            edited_texts=sum(self._edited[: kept.step]),
            checkpoints=tuple(self._checkpoints),
            kept=kept,
        )

    def _usual_epochs(self, tokens: int) -> int:
        """More for a model that is quick to train."""
        if not self._variation:
            return _USUAL_EPOCHS
        layers = (one for one in self._network.modules() if not isinstance(one, torch.nn.Embedding))
        weights = sum(one.numel() for layer in layers for one in layer.parameters(recurse=False))
        affordable = round(_USUAL_WORK / ((weights + _WORK_A_TOKEN) * tokens))
        fewest = 1 if len(self._lessons) >= _ROWS_FOR_ONE_EPOCH else _USUAL_EPOCHS
        return min(max(affordable, fewest), _MOST_EPOCHS)

    def _step(self, step: int) -> None:
        trainee, batch = self._trainee, self._batches[step]
        random = np.random.default_rng([self._options.seed, step])
        edits = {}
        for at in batch if self._variation else ():
            row, number = self._lessons[at].row, self._lessons[at].number
            edits[at] = row.text if number is None else self._variation.draw(number, random)
        inputs = [self._lessons[at].row.input(text) for at, text in edits.items()]
        edited = dict(zip(edits, trainee.encode(inputs) if inputs else (), strict=True))
        longest = max(map(trainee.length, [*edited.values(), *(self._encoded[at] for at in batch)]))
        for part in in_parts(batch, longest, trainee.tokens_a_pass):
            clean = trainee.logits([self._encoded[at] for at in part])
            targets = torch.tensor(np.array([self._lessons[at].scores for at in part])).to(clean)
            if edited:
                with self._noisy_words(random):
                    moved = trainee.logits([edited[at] for at in part])
                loss = paired_loss(clean, moved, targets, self._independent)
            else:
                loss = label_loss(clean, targets, self._independent)
            self._descent.add(loss / len(batch))
        self._descent.step(step)
        lines = [
            row_line(one.row.index, one.row.input(text), one.label, step=step + 1)
            for at, text in edits.items()
            if text != (one := self._lessons[at]).row.text
        ]
        append_text(self._edits_file, "".join(lines))
        self._edited.append(len(lines))

    def _noisy_words(self, random: np.random.Generator) -> AbstractContextManager[Any]:
        def add_noise(_module: Any, _inputs: Any, vectors: Any) -> Any:
            noise = torch.from_numpy(random.standard_normal(vectors.shape, np.float32))
            return vectors + self._noise * noise.to(vectors)

        table = self._trainee.word_table
        return table.register_forward_hook(add_noise) if self._noise else nullcontext()

    def _judge(self, step: int, share: float = 1.0) -> JudgedWeights:
        checkpoint = self._validation.judge(step, share)
        self._checkpoints.append(checkpoint)
        if best_of(self._checkpoints, self._options.max_accuracy_loss) == checkpoint:
            self._best = self._weights()
        return checkpoint

    def _fall_back(self) -> None:
        """If the last weights lose too much accuracy, try some between them and the original's."""
        allowed = self._options.max_accuracy_loss
        if is_within(self._checkpoints[-1].accuracy_loss, allowed):
            return
        last = self._weights()
        for share in _SHARES:
            self._network.load_state_dict(
                {
                    name: self._original[name].lerp(one, share) if one.is_floating_point() else one
                    for name, one in last.items()
                }
            )
            if is_within(self._judge(len(self._batches), share).accuracy_loss, allowed):
                return

    def _weights(self) -> Weights:
        return {name: one.to("cpu", copy=True) for name, one in self._network.state_dict().items()}

    def _save(self) -> None:
        state = {
            "weights": self._network.state_dict(),
            "optimisers": [one.state_dict() for one in self._descent.optimisers],
            "best": self._best,
            "checkpoints": [one.model_dump() for one in self._checkpoints],
            "edited": self._edited,
            "edits_size": self._edits_file.stat().st_size,
        }
        torch.save(state, content := io.BytesIO())
        write_whole(self._state_file, content.getvalue())

    def _resume(self) -> None:
        if not self._state_file.exists():
            self._edits_file.unlink(missing_ok=True)
            return
        try:
            state: dict[str, Any] = torch.load(self._state_file, "cpu", weights_only=True)
            self._network.load_state_dict(state["weights"])
            for optimiser, own in zip(self._descent.optimisers, state["optimisers"], strict=True):
                optimiser.load_state_dict(own)
            self._best, self._edited = state["best"], state["edited"]
            self._checkpoints = list(map(JudgedWeights.model_validate, state["checkpoints"]))
            os.truncate(self._edits_file, state["edits_size"])
        except Exception as error:  # `torch.load` raises nothing narrower.
            raise InputError(
                f"Training cannot resume from {self._state_file} ({first_line(error)}); delete "
                "that file to begin it again."
            ) from error
        say(f"Resuming training after step {len(self._edited):,} of {len(self._batches):,}.")


def _without_dropout(network: torch.nn.Module) -> None:
    """Its noise would drown the small differences between a row and its edit."""
    network.eval()
    for module in network.modules():
        # cuDNN gives an LSTM's gradients only in training mode.
        if isinstance(module, torch.nn.LSTM):
            module.train()
