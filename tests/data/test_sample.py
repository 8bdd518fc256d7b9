import itertools
import weakref
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.errors import InputError
from lexaudit.data import sample
from lexaudit.data.entities import read_sentences
from lexaudit.data.options import DataOptions
from lexaudit.data.read import read_rows
from lexaudit.data.texts import read_texts
from lexaudit.data.translation import read_translations

SORTED = [(f"w{number}", "ham" if number < 100 else "spam") for number in range(200)]


def test_a_file_sorted_by_label_gives_both_classes():
    counts = Counter(row.label for row in read_rows(SORTED, DataOptions(limit=60)))
    assert counts.total() == 60
    assert 20 <= counts["spam"] <= 40


def test_every_reader_draws_the_same_rows(tmp_path):
    options = DataOptions(limit=7, seed=3)
    expected = [(row.index, row.text) for row in read_rows(SORTED, options)]
    assert all(text == f"w{index}" for index, text in expected)
    (tmp_path / "a.csv").write_text("text,label\n" + "".join(f"{a},{b}\n" for a, b in SORTED))
    (tmp_path / "a.conll").write_text("".join(f"{text} O\n\n" for text, _ in SORTED))
    readers = {read_rows: "a.csv", read_translations: "a.csv", read_sentences: "a.conll"}
    for read, name in readers.items():
        for data in (tmp_path / name, read(tmp_path / name)):
            assert [(row.index, row.text) for row in read(data, options)] == expected
        assert read_texts(tmp_path / name, options) == [text for _, text in expected]
    assert read_rows(SORTED, DataOptions(limit=7, seed=4)) != read_rows(SORTED, options)


@given(st.integers(0, 40), st.integers(1, 40), st.integers(0, 99))
def test_a_draw_keeps_the_order_and_lies_within_any_larger_one(size, limit, seed):
    few, more = (
        sample.draw(range(size), DataOptions(limit=n, seed=seed)) for n in (limit, limit + 3)
    )
    assert len(set(few)) == min(size, limit)
    assert few == sorted(few)
    assert set(few) <= set(more)


def test_only_the_drawn_rows_are_held():
    class Item:
        pass

    alive = weakref.WeakSet()

    def stream():
        for _ in range(1000):
            alive.add(item := Item())
            assert len(alive) <= 8
            yield item

    assert len(sample.draw(stream(), DataOptions(limit=5))) == 5


def test_placeholders_are_judged_on_the_whole_file():
    signs = [("a", -1), ("b", 1)] * 20
    assert not any(read_rows(signs, DataOptions(limit=1, seed=s))[0].problem for s in range(9))
    with pytest.raises(InputError, match="its label is empty"):
        read_rows([("a", None)] * 500 + [("b", "spam")], DataOptions(limit=2))


def test_a_stream_too_long_to_draw_from_is_refused(monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(sample, "MAX_STREAMED_ROWS", 200)
    columns = datasets.Dataset.from_dict({"text": ["a"] * 201})
    for stream in (itertools.repeat("a"), columns.to_iterable_dataset()):
        with pytest.raises(InputError, match="streams more than 200 rows"):
            read_rows(stream, DataOptions(limit=5))
    for whole in (iter(SORTED), columns):
        assert len(read_rows(whole, DataOptions(limit=5))) == 5
    assert len(read_rows(columns.to_iterable_dataset())) == 201


def test_a_stream_whose_stated_size_is_too_large_is_not_read():
    unread = map(pytest.fail, ["the stream was read"])
    with pytest.raises(InputError, match="streams more than 1,000,000 rows"):
        next(sample.bounded("x", unread, DataOptions(limit=5), 10**9))
