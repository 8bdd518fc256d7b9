"""Short trainings that each leave out one part of the recipe, to show its share of the gain."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.hardening.cases import Case
from benchmarks.hardening.trained import Trained, cached
from lexaudit.core.output import staged_folder
from lexaudit.core.run_log import RunLog
from lexaudit.models.load import load_classifier
from lexaudit.students.hardening.answer_key import AnswerKey, subject_of
from lexaudit.students.hardening.distillation import StrongerModel, named_model
from lexaudit.students.hardening.lessons import Course, Lesson
from lexaudit.students.hardening.loop import EDITS_FILE, TrainingLoop
from lexaudit.students.hardening.noise import SHARES, Noise
from lexaudit.students.hardening.objective import STRENGTHS
from lexaudit.students.hardening.trainee import trainee_of
from lexaudit.students.options import USUAL_ENCODER, HardenOptions

OPTIONS = HardenOptions(epochs=8)
DISTILLING = "distilling"
TOGETHER = {"those three": ("rules", "neighbours", "thesaurus")}
"""Parts that may stand in for one another."""
PARTS = (
    DISTILLING,
    *STRENGTHS,
    *(one for one in reversed(SHARES) if one != "disguises"),
    *TOGETHER,
)


def without_each_part(case: Case) -> Iterator[tuple[str, Trained]]:
    model, rows = load_classifier(case.original), case.rows("train")
    key = AnswerKey(model, rows, OPTIONS, {}, RunLog())
    lessons = [Lesson(subject_of(row, OPTIONS), key.due(row), key.scores(row)) for row in rows]
    noise = Noise([row.text for row in rows], OPTIONS)

    @cache
    def stronger() -> StrongerModel:
        scores = np.array([one.scores for one in lessons])
        found = named_model(USUAL_ENCODER, noise.texts, scores, key, None)
        # Most parts leave its texts as they were.
        remembered = cache(found.teach)
        found.teach = lambda inputs: remembered(tuple(inputs))
        return found

    def train(out: Path, left_out: str | None) -> None:
        trainee, teaching = trainee_of(model), None if left_out == DISTILLING else stronger()
        with ExitStack() as stack, staged_folder(out) as stage:
            zeros = dict.fromkeys(TOGETHER.get(left_out, [left_out]), 0)
            for settings in (SHARES, STRENGTHS):
                stack.enter_context(patch.dict(settings, zeros))
            course = Course(lessons, noise, teaching, False, OPTIONS.seed)
            TrainingLoop(trainee, course, OPTIONS, stage).run()
            (stage / EDITS_FILE).unlink()
            trainee.save(stage, "", model.card.held_out)

    for part in (None, *PARTS):
        title = f"Without {part}" if part else "All parts"
        yield title, cached(case, title.lower(), lambda out, part=part: train(out, part))
