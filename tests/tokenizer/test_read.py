import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.source import open_source
from lexaudit.tokenizer.read import NoTokenizerError, read_tokenizer
from lexaudit.tokenizer.spelling import Spelling
from tests.scan import builders as make


def read(path):
    return read_tokenizer(open_source(path))


@pytest.mark.parametrize(
    ("build", "algorithm", "token"),
    [
        (make.wordpiece, "wordpiece", "good"),
        (make.bpe, "bpe", "Ġgood"),
        (make.unigram, "unigram", "▁good"),
    ],
)
def test_every_file_agrees_with_the_library(tmp_path, build, algorithm, token):
    from tokenizers import Tokenizer

    view = read(build(tmp_path))
    expected = Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    assert view.main.file == "tokenizer.json"
    assert view.id_of == expected.get_vocab()
    for vocabulary in view.vocabularies:
        assert (vocabulary.algorithm, vocabulary.merges) == (algorithm, view.main.merges)
        assert vocabulary.id_of == expected.get_vocab(with_added_tokens=False)
        assert vocabulary.spelling.text(token) == " good"


def test_duplicates_are_kept_and_the_last_wins(tmp_path):
    (tmp_path / "vocab.json").write_text('{"a": 0, "b": 1, "a": 2}')
    main = read(tmp_path).main
    assert (main.tokens, main.id_of) == (["a", "b", "a"], {"a": 2, "b": 1})


@pytest.mark.parametrize("data", [b"a\n\xe2\x80\xa8\nb\n", b"\xef\xbb\xbfa\r\n\xe2\x80\xa8\r\nb"])
def test_only_a_line_feed_ends_a_line(tmp_path, data):
    (tmp_path / "vocab.txt").write_bytes(data)
    assert read(tmp_path).main.tokens == ["a", "\u2028", "b"]


def test_one_file_brings_its_merges(tmp_path):
    view = read(make.bpe(tmp_path) / "vocab.json")
    assert (view.files, view.main.merges[0]) == (("merges.txt", "vocab.json"), ("Ġ", "t"))


def test_gguf_wordpiece_is_respelt(tmp_path):
    view = read(make.gguf(tmp_path / "m.gguf", ["[CLS]", "▁good", "ness"], template="{{ x }}"))
    assert (view.main.tokens, view.chat_templates) == (
        ["[CLS]", "good", "##ness"],
        {"m.gguf": "{{ x }}"},
    )


def test_no_vocabulary(tmp_path):
    make.write_json(tmp_path / "tokenizer_config.json", {"tokenizer_class": "BertTokenizer"})
    with pytest.raises(NoTokenizerError):
        read(tmp_path)


@given(st.text(st.characters(codec="utf-8")))
def test_byte_level_spelling_round_trips(text):
    spelling = Spelling("bytelevel", "Ġ")
    assert spelling.text(spelling.token(text)) == text


def test_named_file_is_told_by_its_content(tmp_path):
    make.sentencepiece(make.wordpiece(tmp_path) / "spiece.model")
    make.gguf(tmp_path / "model.gguf", ["[UNK]", "▁a", "b"])
    for file in ("tokenizer.json", "vocab.txt", "spiece.model", "model.gguf"):
        expected = read_tokenizer(open_source(tmp_path / file)).main
        found = read_tokenizer(open_source((tmp_path / file).replace(tmp_path / "blob"))).main
        assert (found.format, found.tokens) == (expected.format, expected.tokens)
