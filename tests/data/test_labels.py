import pytest

from lexaudit import DataOptions
from lexaudit.core.errors import InputError
from lexaudit.data.labels import match_labels
from lexaudit.data.rows import Row

SENTIMENT = ("NEGATIVE", "POSITIVE")


def matched(spellings, labels, mapping=None):
    rows = [Row(index, "text", label) for index, label in enumerate(spellings)]
    matches = match_labels(rows, labels, mapping)
    return [matches[spelling] for spelling in spellings]


@pytest.mark.parametrize(
    ("spellings", "labels", "expected"),
    [
        (["Positive", "negative"], SENTIMENT, ["POSITIVE", "NEGATIVE"]),
        (["pos", "NEG"], SENTIMENT, ["POSITIVE", "NEGATIVE"]),
        (
            ["1", "0.0", "LABEL_1", "TRUE"],
            SENTIMENT,
            ["POSITIVE", "NEGATIVE", "POSITIVE", "POSITIVE"],
        ),
        (["1.000000e+00"], SENTIMENT, ["POSITIVE"]),
        (["Not Spam"], ("spam", "not_spam"), ["not_spam"]),
        (["0", "1"], ("LABEL_1", "LABEL_0"), ["LABEL_0", "LABEL_1"]),
        (["1", "3"], ("1", "2", "3"), ["1", "3"]),
        (["0", "1", "2"], ("1", "2", "3"), ["1", "2", "3"]),
        (["-1", "+1"], ("-1", "1"), ["-1", "1"]),
        (["us", "US"], ("US", "us"), ["us", "US"]),
    ],
)
def test_labels_match_by_name_or_index(spellings, labels, expected):
    assert matched(spellings, labels) == expected


def test_names_win_over_order():
    assert matched(["negative"], SENTIMENT[::-1]) == ["NEGATIVE"]


def test_a_mapping_comes_first():
    mapping = DataOptions(label_map=["0=positive,1=0", "Good = POSITIVE"]).label_map
    assert matched(["0", "1", "GOOD"], SENTIMENT, mapping) == ["POSITIVE", "NEGATIVE", "POSITIVE"]


def test_numbers_that_count_from_one_are_not_guessed_at():
    with pytest.raises(InputError, match="'2'"):
        matched(["1", "2"], SENTIMENT)


@pytest.mark.parametrize("spelling", ["neutral", "2", "-1", "position"])
def test_an_unknown_label_is_refused(spelling):
    with pytest.raises(InputError, match=f"'{spelling}'.*NEGATIVE, POSITIVE.*--label-map"):
        matched(["positive", spelling], SENTIMENT)


def test_a_bad_mapping_is_refused():
    with pytest.raises(InputError, match="'great'"):
        matched(["1"], SENTIMENT, {"1": "great"})
    for entries in (["positive"], ["0=a", "0=b"]):
        with pytest.raises(InputError):
            DataOptions(label_map=entries)


def test_skipped_rows_are_not_matched():
    assert match_labels([Row(0, "a", "-1", problem="placeholder"), Row(1, "b")], SENTIMENT) == {}
