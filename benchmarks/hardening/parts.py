"""Short trainings that each leave out one part of the recipe, to show its share of the gain."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from unittest.mock import patch

from benchmarks.hardening.cases import Case
from benchmarks.hardening.trained import Trained, cached
from lexaudit.core.output import staged_folder
from lexaudit.core.run_log import RunLog
from lexaudit.models.load import load_classifier
from lexaudit.students.hardening.answer_key import AnswerKey, subject_of
from lexaudit.students.hardening.distillation import StrongerModel, stronger_model
from lexaudit.students.hardening.lessons import Course, Lesson
from lexaudit.students.hardening.loop import EDITS_FILE, TrainingLoop
from lexaudit.students.hardening.noise import SHARES, Noise
from lexaudit.students.hardening.trainee import trainee_of
from lexaudit.students.options import USUAL_ENCODER, HardenOptions

OPTIONS = HardenOptions(epochs=3, distil_from=USUAL_ENCODER)
DISTILLING = "distilling"


def without_each_part(case: Case) -> Iterator[tuple[str, Trained]]:
    model = load_classifier(case.original)
    rows = [row for row in case.rows("train") if not model.card.held_out.holds(row.text)]
    key = AnswerKey(model, rows, OPTIONS, {}, RunLog())
    lessons = [Lesson(subject_of(row, OPTIONS), key.due(row), key.scores(row)) for row in rows]
    noise = Noise([row.text for row in rows], OPTIONS)

    @cache
    def stronger() -> StrongerModel:
        found = stronger_model(model, rows, key, noise, OPTIONS, None)
        return _Remembering(**vars(found))

    def train(out: Path, left_out: str | None) -> None:
        trainee, teaching = trainee_of(model), None if left_out == DISTILLING else stronger()
        with patch.dict(SHARES, {left_out: 0}), staged_folder(out) as stage:
            TrainingLoop(
                trainee, Course(lessons, noise, teaching, False, OPTIONS.seed), OPTIONS, stage
            ).run()
            (stage / EDITS_FILE).unlink()
            trainee.save(stage, "", model.card.held_out)

    for part in (None, DISTILLING, *(one for one in reversed(SHARES) if one != "disguises")):
        title = f"Without {part}" if part else "All parts"
        yield title, cached(case, title.lower(), lambda out, part=part: train(out, part))


class _Remembering(StrongerModel):
    """Most parts leave its texts as they were."""

    known: dict = {}

    def scores(self, inputs, temperature=1.0):
        if (asked := tuple(inputs)) not in self.known:
            self.known[asked] = super().scores(inputs, temperature)
        return self.known[asked]
