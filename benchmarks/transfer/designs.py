"""Other students that the paper's text allows, and how well each fits its figures."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any
from unittest.mock import patch

from benchmarks.common import prepared
from benchmarks.students import GLOVE, STUDENTS, rows
from benchmarks.transfer.lab import Lab, table
from benchmarks.transfer.readings import PAPER, VICTIMS, Reading, Victim, figures, with_gap
from lexaudit.core.record import Record
from lexaudit.models.adapters.student import networks
from lexaudit.students.train import train_student

LAST_OUTPUT = "The last output in place of the mean"
DESIGNS: dict[str, dict[str, Any]] = {
    "Ours: the mean of the outputs, on 100 tokens": {},
    LAST_OUTPUT: {},
    "Frozen vectors": {"mode": "frozen"},
    "256 tokens": {"max_length": 256},
    "1,000 tokens": {"max_length": 1000},
}


class Fit(Record):
    accuracy: float
    figures: list[float]


def designs(lab: Lab) -> Iterator[str]:
    """Designs of the student, on held-out training rows (g_w 20)"""
    fits = {title: lab.cached(Fit, title, partial(_fit, lab, title)) for title in DESIGNS}
    yield table(
        ["Student", "Mean accuracy", *PAPER, "Mean gap, points"],
        [[title, f"{one.accuracy:.0%}", *with_gap(one.figures)] for title, one in fits.items()],
    )


def _fit(lab: Lab, title: str) -> Fit:
    glove, victims = str(prepared(lab.data_folder, GLOVE)), {}
    with patch.object(networks, "masked_mean", _last) if title == LAST_OUTPUT else nullcontext():
        for name in VICTIMS:
            data_set, _, options = STUDENTS[name]
            training = rows(data_set, "train", lab.data_folder)
            model = train_student(training, glove, replace(options, **DESIGNS[title]))
            victims[name] = Victim(lab, name, model)
        return Fit(
            accuracy=fmean(one.model.card.accuracy.value for one in victims.values()),
            figures=figures(victims, Reading(of_whole_text=True)),
        )


def _last(states: Any, mask: Any) -> Any:
    return states[range(len(states)), (mask.sum(1) - 1).clamp(min=0)]
