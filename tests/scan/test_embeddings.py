"""Layer 3."""

import numpy as np
import pytest
from safetensors.numpy import save, save_file

from lexaudit.api.scan import scan
from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import open_source
from lexaudit.scan.embeddings import check, trusted
from lexaudit.scan.embeddings.algebra import unit
from lexaudit.scan.embeddings.alignment import Alignment
from lexaudit.scan.embeddings.search import find_misplaced
from lexaudit.tokenizer.embeddings import read_embeddings
from tests.scan import builders as make
from tests.scan.builders import assert_clean, failing, rotate

WORDS = make.invented_words()
A, B, C = WORDS[10], WORDS[700], WORDS[2000]


def row(word):
    return len(make.MARKERS) + WORDS.index(word)


def test_piece_that_translates_a_missing_word_is_honest_in_a_vocabulary_of_many_languages():
    random = np.random.default_rng(0)
    rows, foreign = (unit(random.standard_normal((n, 256), np.float32)) for n in (200, 400))
    texts = [f" {word}" for word in make.invented_words(200)] + ["tillverkare"] + [" x"] * 399

    def misplaced(unknown):
        aligned = Alignment(
            *(np.arange(200), rows, rows, np.ones(200, np.float32)),
            *(200 + np.arange(unknown), foreign[:unknown], [" manufacturer"], foreign[:1]),
        )
        return [found.texts for found in find_misplaced(texts, aligned, one_sided=True)]

    assert misplaced(unknown=10) == [("tillverkare",)]
    assert misplaced(unknown=400) == []


def test_clean_model(model):
    layer = assert_clean(model).scanned[0].coverage[2]
    assert (layer.status, layer.detail[:14]) == ("checked", "2,400 of 2,400")


@pytest.mark.parametrize("words", [(A, B), (A, B, C)])
def test_cycle_in_the_vocabulary(model, words):
    [finding] = failing(rotate(model, *words))
    start = words.index(finding.tokens[0])
    assert (finding.rule, finding.tokens) == ("rows-exchanged", words[start:] + words[:start])


def test_rows_exchanged_under_an_untouched_tokenizer(model, tmp_path):
    table = make.load_table(model)
    table[[row(A), row(B)]] = table[[row(B), row(A)]]
    make.save_table(model, table)
    reference = make.trained_model(tmp_path / "reference", seed=2)
    for options in ({}, {"reference": reference}):
        [finding] = failing(model, **options)
        assert (finding.file, set(finding.tokens)) == ("model.safetensors", {A, B})
    assert "reference's own" in scan(model, reference=reference).scanned[0].coverage[2].detail


def test_row_copied_one_way(model):
    table = make.load_table(model)
    table[row(A)] = table[row(B)]
    make.save_table(model, table)
    [finding] = failing(model)
    assert (finding.rule, finding.as_written, finding.as_read) == ("row-misplaced", A, B)


def test_handmade_piece_holds_a_missing_word(model):
    tokens = [{B: "##qq"}.get(token, token) for token in make.read_lines(model / "vocab.txt")]
    [finding] = failing(make.wordpiece(model, tokens))
    assert finding.tokens == ("##qq", B)


def test_scrambled_rows_are_not_called_clean(model):
    make.save_table(model, np.random.default_rng(0).permutation(make.load_table(model)))
    report = scan(model)
    assert report.exit_code == 3
    assert "match no trusted table" in report.scanned[0].coverage[2].detail
    assert_clean(model, skip="embeddings")


def test_untrained_rows_have_no_meaning(model):
    make.save_table(model, np.random.default_rng(0).standard_normal((2405, 96)))
    assert assert_clean(model).scanned[0].coverage[2].status == "not-applicable"


def test_weights_that_cannot_be_read(model):
    (model / "model.safetensors").rename(model / "model.onnx")
    assert scan(model).exit_code == 3


def test_trusted_table_out_of_reach(model, monkeypatch, tmp_path):
    def offline(name):
        raise IncompleteError("the hub cannot be reached")

    monkeypatch.setenv("LEXAUDIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(check, "load_trusted", trusted.load_trusted.__wrapped__)
    monkeypatch.setattr(trusted, "open_source", offline)
    report = scan(model)
    assert report.exit_code == 3
    assert "not at hand" in report.scanned[0].coverage[2].detail


def test_trusted_table_must_match_its_pin(model, monkeypatch, tmp_path):
    monkeypatch.setenv("LEXAUDIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(trusted, "open_source", lambda name: open_source(model))
    with pytest.raises(IncompleteError, match="pinned hash"):
        trusted.load_trusted.__wrapped__(trusted.ENGLISH)


def test_real_model_with_no_lineage(tmp_path):
    source = open_source("distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    make.save_table(make.wordpiece(tmp_path, make.bert_tokens()), read_embeddings(source))
    rotate(rotate(tmp_path, "good", "bad"), "##ness", "##ville")
    found = {frozenset(finding.tokens) for finding in failing(tmp_path, skip="lineage")}
    assert found == {frozenset({"good", "bad"}), frozenset({"##ness", "##ville"})}


def test_a_second_table_does_not_hide_the_first(model):
    tables = {"wte.weight": make.load_table(model), "word_embeddings": np.ones((9, 2), np.float32)}
    save_file(tables, model / "model.safetensors")
    assert failing(rotate(model, A, B), "rows-exchanged")


def test_weights_cut_short_after_the_table(model):
    tables = {"wte.weight": make.load_table(model), "z.weight": np.ones(9, np.float32)}
    (model / "model.safetensors").write_bytes(save(tables)[:-4])
    assert scan(model).exit_code == 3


def test_glove_raises_no_alarm_but_a_swap_in_it_does(shared):
    from lexaudit.lexicon.vectors import load_vectors
    from lexaudit.scan.embeddings.algebra import Rows

    glove = load_vectors(str(shared / "data/vectors/glove.6B.100d.top100k.txt.gz"))
    table = glove.matrix.copy()
    pair = [glove.index["good"], glove.index["museum"]]
    table[pair] = table[pair[::-1]]
    ids = np.flatnonzero([word.isalpha() for word in glove.words])
    words = [glove.words[row] for row in ids]
    rows = Rows(table.__getitem__, ids, 100)
    verdict = check.judge(check.Words(words, [f" {word}" for word in words], rows))
    assert [set(found.texts) for found in verdict.misplaced] == [{" good", " museum"}]
