import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.errors import InputError
from lexaudit.data import text_files
from lexaudit.data.read import DataOptions, read_rows
from lexaudit.data.rows import Row
from lexaudit.data.text_files import read_text

CLEAN = [
    ('A "fine" café; warm, too', "positive"),
    ("Two\nlines", "negative"),
    ("Wait\x85what\u2028now", "negative"),
    ("NA", "positive"),
    ("007", "negative"),
]
EXPECTED = [Row(index, text, label) for index, (text, label) in enumerate(CLEAN)]
RECORDS = [{"text": text, "label": label} for text, label in CLEAN]
HEADER = ("text", "label")


def saved(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="rows.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_rows(tmp_path / name, DataOptions(**options))

    return read


PLAIN = saved([HEADER, *CLEAN])
AS_PEOPLE_SAVE = {
    "plain": PLAIN,
    "semicolons": saved([HEADER, *CLEAN], delimiter=";"),
    "tabs": saved([HEADER, *CLEAN], delimiter="\t"),
    "excel's separator line": "sep=;\n" + saved([HEADER, *CLEAN], delimiter=";"),
    "byte-order mark": "\ufeff" + PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "title": "Exported on Monday, by the shop\n\n" + PLAIN,
    "title that is a column name": "Reviews,\n" + PLAIN,
    "empty rows": saved([(), HEADER, CLEAN[0], (), ("", " "), *CLEAN[1:], ("", "")]),
    "index column": saved([("", *HEADER), *((n, *row) for n, row in enumerate(CLEAN))]),
    "trailing columns": saved([(*row, "", "") for row in [HEADER, *CLEAN]]),
    "other names": saved([(" Sentiment ", "Review Text"), *(row[::-1] for row in CLEAN)]),
    "padded labels": saved([HEADER, *((text, f" {label} ") for text, label in CLEAN)]),
    "typed with spaces": saved(
        [HEADER[::-1], *(row[::-1] for row in CLEAN)], quoting=csv.QUOTE_ALL
    ).replace('","', '", "'),
    "two files joined": saved([HEADER, *CLEAN[:2], HEADER, *CLEAN[2:]]),
}


@pytest.mark.parametrize("form", AS_PEOPLE_SAVE)
def test_a_csv_as_people_save_it_gives_the_clean_rows(read, form):
    assert read(AS_PEOPLE_SAVE[form]) == EXPECTED


def test_json_in_its_usual_forms(read):
    lines = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)
    assert read("\ufeff" + lines, "rows.jsonl") == EXPECTED
    assert read(lines, "rows.json") == EXPECTED
    assert read(json.dumps(RECORDS, indent=2), "rows.json") == EXPECTED
    assert read(gzip.compress(lines.encode()), "ROWS.JSONL.GZ") == EXPECTED


TEXTS = st.text(st.sampled_from("ab \"',;|\t\n\\é\x85"), min_size=1).filter(str.strip)


@given(st.lists(TEXTS, min_size=1, max_size=6), st.sampled_from(",;\t|"), st.booleans())
def test_any_text_survives_any_separator(tmp_path_factory, texts, separator, label_first):
    rows = [HEADER, *((text, "x") for text in texts)]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(
        saved([r[::-1] if label_first else r for r in rows], delimiter=separator).encode()
    )
    assert [row.text for row in read_rows(path)] == texts


@pytest.mark.parametrize("title", ["", "Our shop\n"])
def test_one_column_keeps_its_commas(read, title):
    rows = read(title + 'text\nWarm, funny\n"Two\nlines"\n')
    assert rows == [Row(0, "Warm, funny"), Row(1, "Two\nlines")]


def test_a_label_that_is_a_usual_column_name_is_not_taken_for_the_header(read):
    with pytest.raises(InputError, match="only 'sms', 'kind'"):
        read("sms,kind\nHello,greeting\nLoved it,review\nThanks,greeting\n")


def test_a_very_long_cell(read):
    assert len(read(saved([HEADER, ("word " * 32_000, "a")]))[0].text) == 160_000


@pytest.mark.parametrize(
    "texts", [['"great" film', "so so"], ['" it opens', "so so", 'and closes "'], ['"never closed']]
)
def test_stray_quotes_in_an_unquoted_tsv_are_text(read, texts):
    content = "sentence\tlabel\n" + "".join(f"{text}\t1\n" for text in texts)
    assert [row.text for row in read(content, "dev.tsv")] == texts


def test_plain_lines_and_excels_text_export(read):
    assert read("one, two\r\n\r\nthree\x85four\n", "a.txt") == [
        Row(0, "one, two"),
        Row(1, "three\x85four"),
    ]
    export = saved([HEADER, *CLEAN], delimiter="\t").encode("utf-16")
    assert read(export, "a.txt", encoding="utf-16") == EXPECTED


SHORT = [("A warm, funny film.", "joy"), ('Dull and "long"', "anger"), ("Fine", "review")] * 2


@pytest.mark.parametrize(
    "content",
    [
        "".join(f"{text}\t{label}\n" for text, label in SHORT),
        "".join(f"{label}\t{text}\r\n" for text, label in SHORT),
        saved(SHORT, delimiter="\t"),
        "Our shop\n# May\n\n" * 4 + saved(SHORT, delimiter="\t"),
        "".join(f"__label__{label} {text}\n" for text, label in SHORT),
        "".join(f"{text}\t__label__{label}\n" for text, label in SHORT),
        saved([HEADER, *SHORT]),
        saved([("Our shop",), (), HEADER, *SHORT], delimiter=";"),
        "\n".join(json.dumps({"text": text, "label": label}) for text, label in SHORT),
        json.dumps([{"text": text, "label": label} for text, label in SHORT], indent=1),
    ],
)
def test_a_txt_that_holds_labels_gives_them_as_labels(read, content):
    assert read(content, "a.txt") == [Row(at, *row) for at, row in enumerate(SHORT)]


@pytest.mark.parametrize(
    "content",
    [
        saved(SHORT),
        saved([("sms", "kind"), *SHORT], delimiter="\t"),
        saved([(at, *row) for at, row in enumerate(SHORT)], delimiter="\t"),
        "0\tGood film\n1\tBad film\n2\tFine film\n",
        "i feel great;joy\ni feel low;sadness\n" * 2,
        "Profit rose .@positive\nSales fell .@negative\n",
        "1 a good film\n0 a bad film\n",
        "Good film, 1\nBad film, 0\n",
    ],
)
def test_a_txt_whose_columns_are_unclear_is_refused_unless_called_whole(read, content):
    with pytest.raises(InputError, match="seem to hold a label"):
        read(content, "a.txt")
    whole = read(content, "a.txt", header=False, separator="none")
    assert [row.text for row in whole] == content.splitlines()


@pytest.mark.parametrize(
    "lines",
    [
        ["Review, then send", "Call me", "Later"],
        ["Hello, one ticket, please", "Hello, my card broke, please"] * 2,
        ["[sighs] fine", "{name} is late", "5 stars", "Stray\ttab", "\tIndented"],
        ["A good film", "Review", "The end"],
        ["no thanks", "yes please", "no way"],
    ],
)
def test_prose_in_a_txt_stays_whole(read, lines):
    assert [row.text for row in read("\n".join(lines), "a.txt")] == lines


def test_a_fasttext_line_with_two_labels_or_none_is_marked(read):
    rows = read("__label__a __label__b both\nneither\n__label__a one\n", "a.txt", header=False)
    assert [row.problem for row in rows] == ["it has several labels", "its label is empty", None]


@pytest.mark.parametrize("orient", [None, "records", "index", "split", "table", "values"])
@pytest.mark.parametrize("index", [None, [9, 3, 12, 1, 0], list("vwxyz")])
def test_each_shape_that_pandas_writes(read, orient, index):
    frame = pytest.importorskip("pandas").DataFrame(RECORDS, index=index)
    assert read(frame.to_json(orient=orient), "a.json") == EXPECTED
    if orient not in ("table", "values"):
        assert read_rows(frame.to_dict(orient or "dict")) == EXPECTED


def test_json_of_one_column_or_one_row(read):
    for content in ('{"text": {"0": "a"}}', '{"0": "a"}', '{"text": ["a"]}', '{"text": "a"}'):
        assert read(content, "a.json") == [Row(0, "a")]
    numbered = {"header": False, "text_column": "3", "label_column": "2"}
    assert read('[[7, "x", "a"]]', "a.json", **numbered) == [Row(0, "a", "x")]


def test_a_folder_per_class_takes_the_classes_in_turn(tmp_path):
    for name in ("neg/1.txt", "neg/2.txt", "pos/1.txt", "pos/.DS_Store", "README"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name + "\n")
    assert read_rows(tmp_path) == [
        Row(0, "neg/1.txt", "neg"),
        Row(1, "pos/1.txt", "pos"),
        Row(2, "neg/2.txt", "neg"),
    ]


def test_columns_by_option_and_by_number(read):
    assert read("a,b,text\nhi,x,no\n", text_column="A", label_column="b") == [Row(0, "hi", "x")]
    assert read("x;hi, you\ny;ho\n", header=False, text_column="2", label_column="1") == [
        Row(0, "hi, you", "x"),
        Row(1, "ho", "y"),
    ]


def test_pairs_are_found_by_name_and_an_aspect_only_on_request(read):
    assert read("idx,premise,hypothesis,label\n0,a,b,1\n") == [Row(0, "a", "1", "b")]
    assert read("text,aspect\na,b\n") == [Row(0, "a")]
    assert read("text,aspect\na,b\n", pair_column="aspect") == [Row(0, "a", pair="b")]


def test_unusable_rows_keep_their_place_and_say_why(read):
    lines = [
        '{"text": "fine", "label": 0}',
        '{"text": "unjudged", "label": -1}',
        '{"text": "blank", "label": null}',
        '{"text": " ", "label": 1}',
        '{"text": ["a"], "label": 1}',
        '{"text": "half \\ud83d", "label": 1}',
        '{"text": "cut',
        '{"text": "last", "label": 1.0}',
    ]
    rows = read("\n".join(lines), "a.jsonl")
    reasons = ["placeholder", "label is empty", "text is empty", "list", "Unicode", "JSON"]
    assert all(word in row.problem for word, row in zip(reasons, rows[1:-1], strict=True))
    assert [rows[0], rows[-1]] == [Row(0, "fine", "0"), Row(7, "last", "1")]
    assert "more cells" in read("text,label\nok,a\nwell, no,a\n")[1].problem


def test_minus_one_is_a_class_where_it_clearly_is_one():
    three = [("a", -1), ("b", 0), ("c", 1)]
    assert read_rows(three)[0].problem
    assert not read_rows(three, DataOptions(label_map={"-1": "negative"}))[0].problem
    assert not read_rows(three, classes=("-1", "0", "1"))[0].problem
    assert not any(row.problem for row in read_rows([("a", -1), ("b", 1)] * 3))
    assert not read_rows(three * 3, classes=("bad", "fair", "good"))[0].problem
    assert read_rows(three * 3, classes=("bad", "good"))[0].problem
    assert not read_rows([("a", -1), ("b", -2), ("c", 2)])[0].problem
    assert read_rows([("a", -1), ("b", -1)]) == [Row(0, "a"), Row(1, "b")]


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        ("text\ncafé".encode("cp1252"), "a.csv", {}, "Line 2 .* not utf-8 .* --encoding"),
        ("text\nhi".encode("utf-16-le"), "a.csv", {}, "not utf-8 .* --encoding"),
        ("text\ncafé", "a.csv", {"encoding": "latin-1"}, "is UTF-8 text, not latin-1"),
        ("text\nhi", "a.csv", {"encoding": "klingon"}, "no encoding called"),
        ("", "a.csv", {}, "is empty"),
        ("text,label\n", "a.csv", {}, "no rows"),
        ("great film,1\nbad film,0\n", "a.csv", {}, "--text-column.*--no-header"),
        ("text,label\na,b\n", "a.csv", {"label_column": "gold"}, "no column called 'gold'"),
        ("text,text\na,b\n", "a.csv", {}, "2 columns called"),
        ('text,label\nok,1\n"open,1\nnext,0\n', "a.csv", {}, "line 3 .* quotation mark"),
        ('[\n{"text": "a"},\n', "a.json", {}, "not valid JSON"),
        ("[" * 100_000, "a.jsonl", {}, "not valid JSON"),
        ("text\nhi", "a.csv.gz", {}, "cannot be read"),
        ("text\nhi", "a.parquet", {}, "as Parquet"),
        ("text\nhi", "a.xlsx", {}, "as a workbook"),
        ("text\nhi", "a.pdf", {}, "format .* is not known"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unusable_files_get_a_sentence_with_the_cause(read, content, name, options, message):
    with pytest.raises(InputError, match=message):
        read(content, name, **options)


def test_a_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="more than 1 MB"):
        read(gzip.compress(b"a\n" * 2**20), "a.txt.gz")


def test_parquet(tmp_path):
    import polars as pl

    pl.DataFrame(RECORDS).write_parquet(tmp_path / "a[1].parquet")
    assert read_rows(tmp_path / "a[1].parquet") == EXPECTED
    assert read_rows(pl.DataFrame(RECORDS)) == EXPECTED


def test_a_workbook_with_a_cover_sheet_a_title_and_numbers(tmp_path):
    import xlsxwriter

    def write(*sheets):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            book.add_worksheet("Notes").write(0, 0, "Collected in May")
            for name in sheets:
                sheet = book.add_worksheet(name)
                for number, row in enumerate([["Our shop"], [], HEADER, *CLEAN, [], [name, 1]]):
                    sheet.write_row(number + 1, 2, row)
        return tmp_path / "a.xlsx"

    assert read_rows(write("May")) == [*EXPECTED, Row(5, "May", "1")]
    with pytest.raises(InputError, match=r"several sheets .* --sheet"):
        read_rows(write("May", "June"))
    assert read_rows(write("May", "June"), DataOptions(sheet="june"))[-1].text == "June"


def test_hugging_face_data_sets_give_class_names_not_numbers(tmp_path):
    datasets = pytest.importorskip("datasets")
    features = {
        "text": datasets.Value("string"),
        "label": datasets.ClassLabel(names=["pos", "neg"]),
    }
    dataset = datasets.Dataset.from_dict(
        {"text": ["a", "b", "c"], "label": [0, 1, -1]}, datasets.Features(features)
    )
    splits = datasets.DatasetDict(train=dataset.select([0]), test=dataset)
    splits.save_to_disk(tmp_path / "saved")
    dataset.to_parquet(tmp_path / "repository" / "test.parquet")
    # The library resolves a local repository just as it does one on the hub.
    repository = f"hf://datasets/{tmp_path}/repository"
    for data in (
        dataset,
        splits,
        tmp_path / "saved",
        tmp_path / "repository/test.parquet",
        repository,
    ):
        assert [(row.label, bool(row.problem)) for row in read_rows(data)] == [
            ("pos", False),
            ("neg", False),
            ("-1", True),
        ]
    assert len(read_rows(splits, DataOptions(split="train"))) == 1
    with pytest.raises(InputError, match="splits train, test"):
        read_rows(splits, DataOptions(split="dev"))


def test_rows_in_memory():
    import numpy as np

    columns = {"text": [text for text, _ in CLEAN], "label": [label for _, label in CLEAN]}
    for data in (CLEAN, iter(CLEAN), RECORDS, EXPECTED, columns, np.array(CLEAN)):
        assert read_rows(data) == EXPECTED
    assert read_rows([(("a", "b"), np.int64(1))]) == [Row(0, "a", "1", "b")]


def test_a_pandas_frame_with_a_missing_label():
    pandas = pytest.importorskip("pandas")
    rows = read_rows(pandas.DataFrame({"text": ["a", "b"], "label": [1, None]}))
    assert rows == [Row(0, "a", "1"), Row(1, "b", problem="its label is empty")]


def test_utf_16_needs_no_byte_order_mark(tmp_path):
    path, text = tmp_path / "rows.csv", "text\n“Привет”\n"
    for saved, named in (("utf-16-le", "utf-16"), ("utf-16-le",) * 2, ("utf-16-be",) * 2):
        path.write_bytes(text.encode(saved))
        assert read_text(path, named) == text
    with pytest.raises(InputError, match="utf-16-be"):
        read_text(path, "utf-16")


@pytest.mark.parametrize("name", ["rows.csv", "rows.txt"])
@pytest.mark.parametrize("around", ["{}", "```csv\n{}```", "Here it is:\n\n~~~\r\n{}~~~\n\n"])
@pytest.mark.parametrize(
    "table",
    [
        'text,label\n"Good, a | b",pos\nBad,neg\n',
        "| text | label |\n| :--- | --- |\n| Good, a \\| b | pos |\n| Bad | neg |\n",
    ],
)
def test_a_table_pasted_from_markdown_reads_as_a_clean_one(tmp_path, name, around, table):
    (tmp_path / name).write_text(around.format(table))
    rows = read_rows(tmp_path / name, DataOptions())
    assert [(row.text, row.label) for row in rows] == [("Good, a | b", "pos"), ("Bad", "neg")]
