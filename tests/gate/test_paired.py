import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from lexaudit.core.attack_records import Attempt, Example, JudgeSummary
from lexaudit.gate.correction import correction
from lexaudit.gate.estimate import Estimator
from lexaudit.gate.paired import FEWEST_CLEAR, Change, Pairing

FAILED = {"outcome": "skipped", "cause": "model error"}
KINDS = {
    "held": {"outcome": "held"},
    "flipped": {"outcome": "flipped", "chance": 1},
    "rejected": {"outcome": "flipped", "chance": 0, "review": "reject"},
    "accepted": {"outcome": "flipped", "chance": 1, "review": "accept"},
    "resisted": {"outcome": "flipped", "chance": 0, "some_edits_held": True},
    "meaning lost": {"outcome": "flipped", "chance": 0},
    "partly unread": {"outcome": "held", "unread": 1},
    "wrong": {"outcome": "misclassified", "prediction": "c", "method": None},
    "refused": {"outcome": "skipped", "cause": "unanswered", "prediction": None, "method": None},
    "failed": FAILED | {"prediction": None, "method": None},
    "half failed": {"outcome": "held", "other_methods": {"length": Attempt(**FAILED)}},
    "untried": {"outcome": "skipped", "cause": "untried"},
}


def pair_up(before, after):
    return Pairing(before, after, Estimator(correction(JudgeSummary(), {}))).summary()


def run(kinds, labels=None, **fields):
    labels = labels or "ab" * len(kinds)
    return [
        Example(
            **{"label": label, "prediction": label, "method": "guided"} | KINDS[kind] | fields,
            index=index,
            text=f"row {index}",
        )
        for index, (kind, label) in enumerate(zip(kinds, labels, strict=False))
    ]


@pytest.mark.parametrize(
    ("old", "new", "counted", "correct", "robust"),
    [
        ("flipped", "held", "fixed", 0, 1),
        ("flipped", "rejected", "fixed", 0, 1),
        ("flipped", "resisted", "fixed", 0, 1),
        ("flipped", "accepted", "still_flipping", 0, 0),
        ("held", "flipped", "newly_flipping", 0, -1),
        ("flipped", "wrong", None, -1, 0),
        ("held", "wrong", None, -1, -1),
        ("held", "refused", None, -1, -1),
        ("wrong", "flipped", None, 1, 0),
        ("wrong", "held", None, 1, 1),
        ("flipped", "meaning lost", "untested", 0, 0),
        ("flipped", "partly unread", "untested", 0, 0),
        ("flipped", "untried", "untested", 0, 0),
        ("flipped", "half failed", "untested", 0, 0),
        ("flipped", "failed", "untested", 0, 0),
        ("held", "failed", "untested", 0, 0),
    ],
)
def test_what_one_row_shows(old, new, counted, correct, robust):
    paired = pair_up(run([old, *["held"] * 20]), run([new, *["held"] * 20]))
    names = ("fixed", "still_flipping", "newly_flipping", "untested")
    assert [name for name in names if getattr(paired, name)] == [counted] * bool(counted)
    assert paired.correct.gained - paired.correct.lost == correct
    assert paired.robust.gained - paired.robust.lost == robust


@pytest.mark.parametrize("labelled", [True, False])
def test_a_constant_model_is_not_more_robust(labelled):
    labels, fields = "a" * 90 + "b" * 10, {} if labelled else {"label": None}
    kinds = ["held"] * 90 + ["wrong" if labelled else "held"] * 10
    paired = pair_up(
        run(["flipped"] * 100, labels, **fields), run(kinds, labels, prediction="a", **fields)
    )
    assert (paired.fixed, paired.robust.gained) == (0, 0)
    assert (paired.correct.lost, paired.answer_changed) == ((10, 0) if labelled else (0, 10))


def test_a_flag_of_which_the_data_says_nothing_is_neither_right_nor_fixed():
    before = run(["flipped"] * 20, ["toxic", "none"] * 10)
    after = run(["held"] * 20, ["toxic+threat", "none"] + ["toxic", "none"] * 9)
    paired = pair_up(before, after)
    assert (paired.fixed, paired.answer_changed, paired.correct.lost) == (19, 1, 0)


def test_other_rows_are_refused():
    with pytest.raises(ValueError, match="same rows"):
        pair_up(run(["held"] * 3), run(["held"] * 3)[::-1])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from([*KINDS])] * 2), min_size=1, max_size=30))
def test_exchanging_the_runs_exchanges_gains_and_losses(moves):
    before, after = (run(kinds) for kinds in zip(*moves, strict=True))
    forth, back = pair_up(before, after), pair_up(after, before)
    for name in ("correct", "robust", "holding"):
        assert getattr(forth, name).gained == getattr(back, name).lost


def test_a_small_change_is_not_clear():
    assert not Change(gained=0, lost=0).clear
    assert not Change(gained=0, lost=FEWEST_CLEAR - 1).clear
    assert Change(gained=0, lost=FEWEST_CLEAR).worse
    assert Change(gained=12, lost=1).better
    assert Change(gained=30, lost=45).p_value == pytest.approx(binomtest(30, 75).pvalue)
