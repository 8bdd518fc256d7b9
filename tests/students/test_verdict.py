"""The exit code of a hardening, from its figures."""

import pytest

from lexaudit.core.rates import Rate
from lexaudit.gate.paired import Change
from lexaudit.students.hardening.record import Hardening, ReservedTest, Standing
from lexaudit.students.hardening.verdict import judge


def exit_code(flips=(60, 10), robust=(50, 2), wrong=0, rows=400, unseen=(40, 20), labelled=True):
    before, after = (
        Standing(accuracy=Rate.of(rows, rows), flip_rate=rate, raw_flip_rate=rate)
        for rate in (Rate.of(count, 200) for count in flips)
    )
    old, new = (Rate.of(count, 200) for count in unseen)
    result = Hardening(
        model="m",
        method="guided",
        settings={},
        training_rows=1000,
        adversarial_rows=0,
        test_rows=200,
        maybe_seen_before=0,
        before=before,
        after=after,
        correct=Change(gained=0, lost=wrong),
        robust=Change(gained=robust[0], lost=robust[1]),
        labelled=labelled,
        reserved=ReservedTest(before=old, after=new, robust=Change(gained=0, lost=0)),
    )
    return result.model_copy(update={"gate": judge(result, 0.01, [])}).exit_code


@pytest.mark.parametrize(
    ("figures", "code"),
    [
        ({}, 0),
        ({"wrong": 4}, 0),
        ({"wrong": 5}, 1),
        ({"wrong": 5, "labelled": False}, 3),
        ({"rows": 299}, 3),
        ({"flips": (60, 55), "robust": (10, 5)}, 1),
        ({"flips": (3, 30), "robust": (0, 27)}, 1),
        ({"flips": (3, 3), "robust": (0, 0)}, 3),
        ({"flips": (7, 1), "robust": (7, 4)}, 3),
        ({"flips": (7, 6), "robust": (2, 1)}, 1),
        ({"unseen": (40, 40)}, 1),
    ],
)
def test_a_pass_needs_a_clear_gain_within_the_loss_and_on_unseen_edits(figures, code):
    assert exit_code(**figures) == code
