"""The checks of a hardening, from its figures."""

import numpy as np
import pytest

from lexaudit.core.rates import Rate
from lexaudit.gate.paired import Change
from lexaudit.students.hardening.record import BeforeAndAfter, Hardening, Standing
from lexaudit.students.hardening.verdict import checks_of, loss_interval


def flips(before, after, new=2):
    """Of 200 rows, with `new` that flip only afterwards."""
    robust = Change(gained=before - after + new, lost=new)
    return BeforeAndAfter(before=Rate.of(before, 200), after=Rate.of(after, 200), robust=robust)


def hardening(attack=flips(60, 10), right=(0, 0), rows=1000, **more):  # noqa: B008
    before, after = (
        Standing(accuracy=Rate.of(rows, rows), flip_rate=rate, raw_flip_rate=rate)
        for rate in (attack.before, attack.after)
    )
    return Hardening(
        model="m",
        method="guided",
        settings={},
        training_rows=1000,
        adversarial_rows=0,
        test_rows=200,
        maybe_seen_before=0,
        before=before,
        after=after,
        correct=Change(gained=right[0], lost=right[1]),
        robust=attack.robust,
        **{"unseen": flips(40, 20), "labels_alone": flips(20, 5)} | more,
    )


def not_passed(**figures):
    checks = checks_of(hardening(**figures), 0.01, [], broad=True).checks
    assert checks[0].name == "unseen edits"
    return {one.name: one.status for one in checks if one.status != "passed"}


@pytest.mark.parametrize(
    ("figures", "found"),
    [
        ({}, {}),
        ({"right": (30, 20)}, {}),
        ({"right": (20, 20)}, {"accuracy": "incomplete"}),
        ({"right": (12, 18), "rows": 498}, {"accuracy": "incomplete"}),
        ({"right": (5, 30)}, {"accuracy": "failed"}),
        ({"right": (0, 30), "labelled": False}, {"accuracy": "incomplete"}),
        ({"rows": 250}, {"accuracy": "incomplete"}),
        ({"attack": flips(60, 55, 5)}, {"fresh attack": "failed"}),
        ({"attack": flips(3, 30, 27)}, {"fresh attack": "failed"}),
        ({"attack": flips(3, 3, 0)}, {"fresh attack": "incomplete"}),
        ({"attack": flips(7, 4)}, {"fresh attack": "incomplete"}),
        ({"unseen": flips(40, 40)}, {"unseen edits": "failed"}),
        ({"unseen": flips(0, 0, 0)}, {"unseen edits": "incomplete"}),
        ({"labels_alone": flips(60, 59, 20)}, {"labels alone": "failed"}),
        ({"labels_alone": flips(6, 6)}, {"labels alone": "incomplete"}),
        ({"labels_alone": flips(1, 0, 0)}, {"labels alone": "incomplete"}),
        (
            {"by_cause": {"aside": flips(5, 20, 15)}, "unseen_by_kind": {"aside": flips(9, 2)}},
            {"causes": "failed"},
        ),
        (
            {"by_cause": {"signature": flips(24, 40, 20), "typo": flips(9, 10)}},
            {"causes": "failed"},
        ),
        ({"unseen_by_kind": {"aside": flips(5, 20, 15)}}, {"causes": "failed"}),
        ({"by_cause": {"typo": flips(9, 12, 5)}}, {}),
        ({"worse_classes": {"a unedited": Change(gained=0, lost=12)}}, {"classes": "failed"}),
    ],
)
def test_each_check_fails_when_it_is_clear_and_is_incomplete_when_rows_are_few(figures, found):
    assert not_passed(**figures) == found


@pytest.mark.parametrize(("rows", "gained"), [(300, 0.0), (500, 0.02), (3000, 0.03)])
def test_a_loss_at_the_allowance_is_seldom_passed_or_failed(rows, gained):
    draws = np.random.default_rng(0).multinomial(
        rows, [gained, gained + 0.01, 0.99 - 2 * gained], 2000
    )
    low, high = np.array([loss_interval(Change(gained=a, lost=b), rows) for a, b, _ in draws]).T
    assert np.mean(high <= 0.01) < 0.06 and np.mean(low > 0.01) < 0.04


def test_causes_are_listed_by_the_rows_that_they_flip():
    rare = BeforeAndAfter(
        before=Rate.of(0, 3), after=Rate.of(1, 2), robust=Change(gained=0, lost=0)
    )
    shown = str(hardening(by_cause={"seldom tried": rare, "word swap": flips(40, 10)}))
    assert shown.index("word swap") < shown.index("seldom tried")
