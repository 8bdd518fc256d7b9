import pytest

from lexaudit.core.errors import InputError
from lexaudit.data.options import DataOptions
from lexaudit.data.translation import read_translations

LANGUAGES = DataOptions(text_column="en", label_column="de")


@pytest.mark.parametrize(
    "name, content, options",
    [
        ("a.jsonl", '{"source": "a river", "reference": "ein Fluss"}', None),
        ("a.csv", "Test set\nTarget;SRC\nein Fluss;a river\n;\n", None),
        ("a.jsonl", '{"translation": {"de": "ein Fluss", "en": "a river"}}', LANGUAGES),
        (
            "a.tsv",
            "a river\tein Fluss\n",
            DataOptions(header=False, text_column="1", label_column="2"),
        ),
    ],
)
def test_each_layout_gives_the_same_pair(tmp_path, name, content, options):
    (tmp_path / name).write_text(content)
    rows = read_translations(tmp_path / name, options)
    assert [(row.text, row.label) for row in rows] == [("a river", "ein Fluss")]


def test_the_direction_is_never_guessed():
    with pytest.raises(InputError, match=r"'de', 'en'.*--text-column"):
        read_translations([{"translation": {"de": "ein Fluss", "en": "a river"}}])


def test_a_row_without_its_reference_is_marked():
    rows = read_translations([{"source": "a", "target": "b"}, {"source": "c", "target": " "}])
    assert [row.problem for row in rows] == [None, "its reference is empty or is not text"]


@pytest.mark.parametrize(
    "row",
    [
        {"source": "news", "text": "a river", "translation": "ein Fluss"},
        {"source": "en", "target": "de", "text": "a river", "translation": "ein Fluss"},
        {"source": "en", "target": "de", "source_text": "a river", "target_text": "ein Fluss"},
        {"source": "a river", "translation": "ein Bach", "reference": "ein Fluss"},
    ],
)
def test_a_column_that_names_an_origin_or_a_language_is_not_the_text(row):
    assert [(one.text, one.label) for one in read_translations([row])] == [("a river", "ein Fluss")]


@pytest.mark.parametrize(
    ("columns", "option"),
    [("source text reference", "--text-column"), ("source target translation", "--label-column")],
)
def test_two_likely_columns_are_named_not_picked(columns, option):
    with pytest.raises(InputError, match=f"either could be meant; name one with {option}"):
        read_translations([dict.fromkeys(columns.split(), "a")])
