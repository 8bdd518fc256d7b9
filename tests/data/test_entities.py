import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.errors import InputError
from lexaudit.data.entities import as_iob2, entities, read_sentences
from lexaudit.data.options import DataOptions

WANTED = [
    (("Ada", "Quux", "Zorb", "left"), ("B-PER", "I-PER", "B-PER", "O")),
    (("#", "1"), ("O", "O")),
]
IOB2 = "Ada B-PER\nQuux I-PER\nZorb B-PER\nleft O\n\n# O\n1 O\n"


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.txt", IOB2),
        ("a.tsv", "\ufeff" + IOB2.replace(" ", "\t").replace("\n", "\r\n").rstrip()),
        ("a.conll", "# sent_id = 1\n" + IOB2.replace("PER", "per").replace("\n\n", "\n \n\n")),
        ("a.bioes", IOB2.replace("I-PER", "E-PER").replace("Zorb B", "Zorb S")),
        (
            "eng.testa",
            "-DOCSTART- -X- O\n\n"
            "Ada N I-PER\nQuux N I-PER\nZorb N B-PER\nleft V O\n\n# # O\n1 C O\n",
        ),
        (
            "a.jsonl",
            "\n".join(json.dumps({"tokens": words, "ner_tags": tags}) for words, tags in WANTED),
        ),
    ],
)
def test_each_layout_gives_the_same_sentences(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert [(one.words, one.tags) for one in read_sentences(tmp_path / name)] == WANTED


def test_columns_can_be_named_by_number(tmp_path):
    (tmp_path / "a").write_text("1;Ada;B-PER;x\n")
    options = DataOptions(text_column="2", label_column="3", separator=";")
    assert read_sentences(tmp_path / "a", options)[0].words == ("Ada",)


@pytest.mark.parametrize(
    "content, cause",
    [
        ("Ada B-PER\nleft\n", "Line 2"),
        ("Ada NNP\n", "Line 1"),
        ("1 Ada B-PER\n2 left O\n", "all numbers"),
        ("a O\nNew York B-LOC\n", "in 2 columns"),
        ("\n", "no sentences"),
    ],
)
def test_a_file_that_is_not_tagged_words_is_refused(tmp_path, content, cause):
    (tmp_path / "a").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_sentences(tmp_path / "a")


@given(st.lists(st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B", "E-A", "S-B"])))
def test_iob2_keeps_the_entities(tags):
    assert entities(as_iob2(tags)) == entities(tags)


def test_conll_2003_has_its_published_counts(shared):
    sentences = read_sentences(shared / "data/conll2003/eng.testb.gz")
    found = Counter(kind for one in sentences for _, _, kind in entities(one.tags))
    assert (len(sentences), found) == (3453, {"PER": 1617, "LOC": 1668, "ORG": 1661, "MISC": 702})
