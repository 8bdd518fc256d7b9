import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.edits import Edit, apply_edits
from lexaudit.core.errors import InputError
from lexaudit.core.output import staged_folder
from lexaudit.core.printable import printable
from lexaudit.core.rates import Rate


@given(st.lists(st.tuples(st.text(), st.text(min_size=1), st.text())), st.randoms())
def test_edits_leave_all_else_as_written(parts, random):
    text, expected, edits = "", "", []
    for kept, old, new in parts:
        edits.append(Edit(len(text + kept), len(text + kept + old), new))
        text, expected = text + kept + old, expected + kept + new
    random.shuffle(edits)
    assert apply_edits(text, edits) == expected


def test_overlapping_edits_are_an_error():
    with pytest.raises(ValueError, match="overlaps"):
        apply_edits("abcd", [Edit(0, 2, ""), Edit(1, 3, "")])


@given(st.integers(1, 2000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_intervals_agree_with_scipy(counts):
    from scipy.stats import binomtest

    rate = Rate.of(*counts)
    expected = binomtest(*counts).proportion_ci(method="wilson")
    assert (rate.low, rate.high) == pytest.approx(tuple(expected), abs=1e-6)


def test_terminal_escapes_are_spelled_out():
    assert printable("é\x1b[2J\u202e\n") == "é\\x1b[2J\\u202e\\n"


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), staged_folder(tmp_path / "a" / "b") as stage:
        (stage / "half").touch()
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_a_folder_in_use_is_refused(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match="already holds"), staged_folder(tmp_path):
        pass
