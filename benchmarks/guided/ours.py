"""lexaudit's side of the comparison."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from benchmarks.common import code_hash, was_attacked
from benchmarks.guided.cases import Outcome, Settings
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.runner.run import run_attack
from lexaudit.core.output import cache_folder
from lexaudit.data.rows import Row
from lexaudit.judge.entailment import Entailment
from lexaudit.models.adapters.adjusted import Proxy
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.decision import Decision
from lexaudit.models.options import ModelOptions


@dataclass(frozen=True)
class Side:
    name: str
    outcomes: list[Outcome]
    profile_queries: int
    cpu: float
    cpu_parts: dict[str, float] | None = None


class LabelsOnly(Proxy):
    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        return [Scores({}, Decision().answer(one).label) for one in self.inner.predict(inputs)]


def run_ours(
    case: str, model: Classifier, rows: list[Row], settings: Settings, fresh: bool
) -> Side:
    name = settings.name
    code = code_hash("attack", "judge", "lexicon")
    file = f"{case}-{len(rows)}-{str(model.fingerprint())[:12]}-{code}-{name}.json"
    path = cache_folder("benchmarks", "guided") / file
    if fresh or not path.exists():
        model = LabelsOnly(model, ModelOptions()) if settings.labels_only else model
        # As on the peer's side, loading libraries and models is not timed.
        options = AttackOptions(budget=settings.budget)
        warm_up = [Row(0, "A warm and funny film.")]
        run_attack(model, warm_up, AttackOptions(budget=2, profile_queries=5))
        Entailment().probabilities([("It is warm.", "It is hot.")])
        started = time.process_time()
        run = run_attack(model, rows, options)
        cpu = time.process_time() - started
        outcomes = [
            Outcome(
                *(row.text, was_attacked(row), row.adversarial, row.queries),
                counts=row.counts,
                swaps=any(edit.kind == "word" for edit in row.edits),
            )
            for row in run.examples
        ]
        side = Side(name, outcomes, run.queries.profile, cpu, dict(run.cpu_seconds))
        path.write_text(json.dumps(asdict(side)))
    stored = json.loads(path.read_text())
    return Side(**{**stored, "outcomes": [Outcome(**one) for one in stored["outcomes"]]})
