"""Each way of training a case's model further. The models are cached, with their CPU time."""

import json
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import python_cost
from benchmarks.guided.peer import Peer
from benchmarks.hardening.cases import Case
from lexaudit.core.output import staged_folder
from lexaudit.data.labels import match_labels
from lexaudit.data.read import read_rows
from lexaudit.data.rows import Row
from lexaudit.models.adapters.student.card import HeldOut
from lexaudit.models.load import load_classifier
from lexaudit.models.pretrained import HARDENING_FILE
from lexaudit.students.fit import fit
from lexaudit.students.hardening.record import Hardening, reports_folder
from lexaudit.students.hardening.run import ROWS_FILE
from lexaudit.students.hardening.trainee import trainee_of


@dataclass(frozen=True)
class Trained:
    model: str
    seconds: float


class Trainings:
    """The others learn from the rows that `harden` trained on, and from no more."""

    def __init__(self, case: Case, data: Path, folder: Path) -> None:
        self._case, self._data, self._folder = case, data, folder
        self.original = Trained(case.original(data), 0)

    def hardened(self) -> Trained:
        """The whole command at its defaults, with its own attacks and its start-up."""

        def harden(out: Path) -> float:
            shutil.rmtree(reports_folder(out), ignore_errors=True)
            case, data = self._case, self._data
            command = ["harden", self.original.model, "--data", case.file(data, "train")]
            # A public model has seen all of the training file.
            command += ["--test-data", case.file(data, "dev")] if case.hub_model else []
            command += ["--method", case.method, "--out", out]
            return python_cost("-m", "lexaudit", *command, may_exit=(1, 3))

        return self._cached("hardened", harden)

    def result(self) -> Hardening:
        return Hardening.model_validate_json(
            Path(self.hardened().model, HARDENING_FILE).read_text()
        )

    def control(self) -> Trained:
        """As many steps, at the same rate, on the rows as they are."""

        def train(out: Path) -> float:
            training, (texts, targets) = self.result().training, self._lessons()
            started = time.process_time()
            trainee = trainee_of(load_classifier(self.original.model))
            encoded = trainee.encode(texts)
            fit(
                trainee.network,
                lambda rows: trainee.logits([encoded[at] for at in rows]),
                list(map(trainee.length, encoded)),
                targets,
                learning_rate=training.learning_rate,
                epochs=training.epochs,
                seed=0,
                tokens_a_pass=trainee.tokens_a_pass,
            )
            with staged_folder(out) as stage:
                trainee.save(stage, "nothing", HeldOut(seed=0, cut=0))
            return time.process_time() - started

        return self._cached("control", train)

    def by_textattack(self, peer: Peer) -> Trained:
        def train(out: Path) -> float:
            texts, targets = self._lessons()
            job = {
                "rows": list(zip(texts, targets, strict=True)),
                "seconds": self.hardened().seconds,
                "learning_rate": self.result().training.learning_rate,
            }
            with staged_folder(out) as stage:
                shutil.copytree(self.original.model, stage, dirs_exist_ok=True)
                worker = peer.start(Path(__file__).with_name("textattack_trainer.py"))
                reply, _ = worker.communicate(json.dumps(job | {"student": str(stage)}))
                if worker.returncode:
                    raise subprocess.CalledProcessError(worker.returncode, worker.args)
            return json.loads(reply)["cpu"]

        return self._cached("textattack", train)

    def _lessons(self) -> tuple[list[str], list[int]]:
        file = reports_folder(Path(self.hardened().model)) / ROWS_FILE
        lines = map(json.loads, file.read_text().splitlines())
        rows = [one for one in lines if one["part"] == "training"]
        labels = load_classifier(self.original.model).labels
        return [one["text"] for one in rows], [labels.index(one["label"]) for one in rows]

    def _cached(self, name: str, train: Callable[[Path], float]) -> Trained:
        out = self._folder / name
        if not (timing := out.with_suffix(".seconds")).exists():
            shutil.rmtree(out, ignore_errors=True)
            timing.write_text(str(train(out)))
        return Trained(str(out), float(timing.read_text()))


def test_rows(case: Case, data: Path, labels: list[str]) -> list[Row]:
    """With the model's names for their labels."""
    rows = read_rows(case.file(data, "test"))[: case.graded]
    names = match_labels(rows, labels)
    return [Row(at, row.text, names[row.label]) for at, row in enumerate(rows)]
