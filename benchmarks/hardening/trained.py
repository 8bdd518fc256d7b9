"""Each way of training a case's model further. The models are cached, with their CPU time."""

import json
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import lexaudit
from benchmarks.common import code_hash, python_cost
from benchmarks.guided.peer import Peer
from benchmarks.hardening.cases import Case
from lexaudit.core.output import cache_folder, staged_folder
from lexaudit.models.load import load_classifier
from lexaudit.models.pretrained import HARDENING_FILE
from lexaudit.students.hardening.noise import SHARES
from lexaudit.students.hardening.objective import STRENGTHS
from lexaudit.students.hardening.record import Hardening, reports_folder
from lexaudit.students.hardening.trainee import trainee_of


@dataclass(frozen=True)
class Trained:
    model: str
    seconds: float = 0

    @property
    def result(self) -> Hardening | None:
        file = Path(self.model, HARDENING_FILE)
        return Hardening.model_validate_json(file.read_text()) if file.exists() else None


def cached(case: Case, name: str, train: Callable[[Path], float | None]) -> Trained:
    """`train` may give its own CPU time."""
    out = cache_folder("benchmarks", "hardening", f"{case.name}-{code_hash('students')}") / name
    if not (timing := out.with_suffix(".seconds")).exists():
        for folder in (out, reports_folder(out)):
            shutil.rmtree(folder, ignore_errors=True)
        started = time.process_time()
        timing.write_text(str(train(out) or time.process_time() - started))
    return Trained(str(out), float(timing.read_text()))


def hardened(case: Case) -> Trained:
    """The whole command at its defaults, with its own attacks and its start-up."""

    def harden(out: Path) -> float:
        data = (
            "--data",
            case.file("train", out.parent),
            "--test-data",
            case.file("test", out.parent),
        )
        command = "harden", case.original, *data, "--out", out
        return python_cost("-m", "lexaudit", *command, may_exit=(1, 3))

    return cached(case, "hardened", harden)


def control(case: Case) -> Trained:
    """The same command and steps, with no edits, no nudges and no stronger model."""
    same = {"epochs": hardened(case).result.training.epochs, "test_data": case.rows("test")}

    def train(out: Path) -> None:
        with patch.dict(SHARES, dict.fromkeys(SHARES, 0)), patch.dict(STRENGTHS, nudges=0):
            lexaudit.harden(case.original, case.rows("train"), out, distil_from="none", **same)

    return cached(case, "control", train)


def by_textattack(case: Case, peer: Peer) -> Trained:
    def train(out: Path) -> float:
        model = load_classifier(case.original)
        job = {
            "rows": [(row.text, model.labels.index(row.label)) for row in case.rows("train")],
            "seconds": hardened(case).seconds,
            # Ours for batches of its size.
            "learning_rate": trainee_of(model).learning_rate,
        }
        with staged_folder(out) as stage:
            shutil.copytree(case.original, stage, dirs_exist_ok=True)
            worker = peer.start(Path(__file__).with_name("textattack_trainer.py"))
            reply, _ = worker.communicate(json.dumps(job | {"student": str(stage)}))
            if worker.returncode:
                raise subprocess.CalledProcessError(worker.returncode, worker.args)
        return json.loads(reply)["cpu"]

    return cached(case, "textattack", train)
