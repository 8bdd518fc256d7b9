import json

import pytest

from lexaudit.core.errors import InputError
from lexaudit.data.flags import flag_truth
from lexaudit.data.options import DataOptions
from lexaudit.data.read import read_flag_rows

LABELS = ("rude", "hard_sell", "threat")
LISTS = [["rude", "threat"], [], ["hard_sell"]]
HOT = [[int(label in some) for label in LABELS] for some in LISTS]
TRUTH = [dict(zip(LABELS, map(bool, marks), strict=True)) for marks in HOT]


def truth(data, declared=(), **options):
    options = DataOptions(**options)
    rows = read_flag_rows(data, options, declared)
    found = flag_truth(rows, LABELS, LABELS, (), options.label_map)
    return [found.get(row.index) for row in rows]


def csv(folder, text):
    (folder / "rows.csv").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return folder / "rows.csv"


@pytest.mark.parametrize(
    "cells",
    [
        LISTS,
        HOT,
        TRUTH,
        [[0, 2], [], [1]],
        list(map(json.dumps, LISTS)),
        list(map(str, LISTS)),
        ["['rude' 'threat']", "[]", "['hard_sell']"],
        ["[1. 0. 1.]", "[0. 0. 0.]", "[0. 1. 0.]"],
        ["rude|threat", "", "Hard sell"],
        ["RUDE, threat", "none", "hard_sell"],
        ["rude threat", None, "hard_sell"],
        ["0,2", "", "1"],
        ["{rude,threat}", "{}", "{hard_sell}"],
    ],
)
def test_a_list_is_read_as_tools_write_it(cells):
    assert truth([{"text": f"row {at}", "labels": cell} for at, cell in enumerate(cells)]) == TRUTH


@pytest.mark.parametrize("declared", [(), LABELS])
def test_a_column_for_each_label(tmp_path, declared):
    text = (
        "id,comment_text,Rude,Hard Sell,threat,seen\n7,a,1,0,TRUE,1\n8,b,0,0.0,no,1\n9,c,0,1,0,0\n"
    )
    assert truth(csv(tmp_path, text), declared) == TRUTH


def test_columns_may_be_chosen_renamed_and_partly_unknown(tmp_path):
    file = csv(tmp_path, "text,abuse,threat,hard_sell\na,1,-1,1\nb,,,1\n")
    options = {"label_column": "abuse,threat", "label_map": "abuse=rude"}
    assert truth(file, **options) == [{"rude": True}, None]
    assert truth(file, LABELS, label_column="hard_sell") == [{"hard_sell": True}] * 2


def test_a_data_sets_own_names_replace_its_numbers(tmp_path):
    datasets = pytest.importorskip("datasets")
    names = datasets.Sequence(datasets.ClassLabel(names=LABELS[::-1]))
    features = datasets.Features({"text": datasets.Value("string"), "labels": names})
    rows = datasets.Dataset.from_dict({"text": [*"abc"], "labels": [[0, 2], [], [0]]}, features)
    rows.to_parquet(tmp_path / "rows.parquet")
    expected = [*TRUTH[:2], {"rude": False, "hard_sell": False, "threat": True}]
    assert truth(rows) == truth(tmp_path / "rows.parquet") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,label\na,1\nb,0\n", "watch the one"),
        ("text,rude\na,0.4\n", "holds '0.4'"),
        ("text,rude\na,1\nb,0\nc,maybe\n", "holds 'maybe'"),
        ("text,label\na,rude|mean\n", "'mean' in the data"),
        ('text,label\na,"[0,1,0,0]"\n', "3 places"),
    ],
)
def test_labels_that_are_unclear_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        truth(csv(tmp_path, text))


def test_a_label_may_be_mapped_to_no_flag():
    rows = [("a", "4"), ("b", "chat")]
    assert truth(rows, label_map="4=hard_sell,chat=none") == [TRUTH[2], TRUTH[1]]
