"""Odd but honest shapes: no alarm, no crash."""

import base64
import lzma
from pathlib import Path

import numpy as np
import pytest

from lexaudit.api.scan import scan
from tests.scan import builders as make
from tests.scan.builders import assert_clean, editing


@pytest.mark.parametrize("build", [make.wordpiece, make.bpe, make.unigram])
def test_plain_folder(tmp_path, build):
    report = assert_clean(build(tmp_path))
    assert not report.findings
    assert [layer.status for layer in report.scanned[0].coverage] == [
        "checked",
        "not-applicable",
        "not-applicable",
    ]


def test_merges_as_strings_and_no_model_type(tmp_path):
    with editing(make.bpe(tmp_path) / "tokenizer.json") as document:
        document["model"]["merges"] = list(map(" ".join, document["model"]["merges"]))
        del document["model"]["type"]
    assert_clean(tmp_path)


def test_merge_tokens_with_spaces(tmp_path):
    vocab = {" ": 0, "a": 1, "  ": 2, " a": 3}
    model = {"type": "BPE", "vocab": vocab, "merges": [[" ", " "], [" ", "a"]]}
    make.write_json(tmp_path / "tokenizer.json", {"model": model})
    assert_clean(tmp_path)


@pytest.mark.parametrize("difference", [28, -4])
def test_more_or_fewer_rows_than_tokens(tmp_path, difference):
    count = len(make.read_lines(make.wordpiece(tmp_path) / "vocab.txt"))
    make.save_table(tmp_path, np.ones((count + difference, 8)))
    assert_clean(tmp_path)


@pytest.mark.parametrize("json_file", [True, False])
@pytest.mark.parametrize("odd", [["film", "##a"], ["\u2028", "##\u2028"], ["\0"], ["", ""]])
def test_odd_lines(tmp_path, odd, json_file):
    tokens = make.read_lines(make.wordpiece(tmp_path / "plain") / "vocab.txt")
    assert_clean(make.wordpiece(tmp_path / "odd", [*tokens, *odd, "last"], json_file=json_file))


def test_newline_piece(tmp_path):
    assert_clean(
        make.sentencepiece(tmp_path / "spiece.model", [*make.unigram_pieces(), ("\n", -20)])
    )


def test_ids_offset_from_sentencepiece(tmp_path):
    make.sentencepiece(make.unigram(tmp_path) / "sentencepiece.bpe.model")
    with editing(tmp_path / "tokenizer.json") as document:
        document["model"]["vocab"].insert(0, ["<pad>", 0])
        document["model"]["unk_id"] = 1
    assert_clean(tmp_path)


def test_added_tokens_repeat_the_first_ids(tmp_path):
    make.sentencepiece(
        tmp_path / "tokenizer.model", [("<s>", 0), ("</s>", 0), *make.unigram_pieces()]
    )
    make.write_json(tmp_path / "added_tokens.json", {"<s>": 0, "</s>": 1, "<unk>": 2})
    assert_clean(tmp_path)


def test_gguf_with_duplicates_fillers_and_a_missing_byte(tmp_path):
    tokens = [
        *(f"<0x{n:02X}>" for n in range(255)),
        "▁the",
        "▁the",
        *(f"[PAD{n}]" for n in range(3000)),
    ]
    assert_clean(make.gguf(tmp_path / "model.gguf", tokens, model="llama"))


def test_unrelated_gguf_files_are_separate_models(tmp_path):
    make.gguf(tmp_path / "one.gguf", ["▁a", "▁b"])
    make.gguf(tmp_path / "two.gguf", ["▁c", "▁a"])
    assert len(assert_clean(tmp_path).scanned) == 2


def test_tokenizer_model_that_is_tiktoken(tmp_path):
    tokens = [b"a", b"b", b"\xff", b"ab"]
    lines = [f"{base64.b64encode(token).decode()} {rank}" for rank, token in enumerate(tokens)]
    make.write_lines(tmp_path / "tokenizer.model", lines)
    assert_clean(tmp_path)


def test_class_that_does_not_match_the_json(tmp_path):
    with editing(make.bpe(tmp_path) / "tokenizer_config.json") as config:
        config["tokenizer_class"] = "LlamaTokenizerFast"
    assert_clean(tmp_path)


@pytest.mark.parametrize("build", [make.wordpiece, make.bpe])
def test_windows_line_ends(tmp_path, build):
    for path in build(tmp_path).iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert_clean(tmp_path)


@pytest.mark.parametrize(
    ("words", "behavior"),
    [
        (r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}|\s+", "Isolated"),
        (r"'(?i:[sdmt]|ll|ve|re)|[\p{Lu}]*[\p{Ll}]+|[\[\]][A-Za-z]+|\s+(?!\S)", "Isolated"),
        (r"<\|startoftext\|>|'s|'re|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+", "Removed"),
    ],
)
def test_usual_patterns(tmp_path, words, behavior):
    with editing(make.bpe(tmp_path) / "tokenizer.json") as document:
        document["normalizer"] = {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}
        cut = {
            "type": "Split",
            "pattern": {"Regex": words},
            "behavior": behavior,
            "invert": behavior == "Removed",
        }
        document["pre_tokenizer"] = {
            "type": "Sequence",
            "pretokenizers": [cut, document["pre_tokenizer"]],
        }
    assert not assert_clean(tmp_path).findings


def test_marian_keeps_ids_apart_from_its_pieces(tmp_path):
    make.sentencepiece(tmp_path / "source.spm")
    pieces = sorted(piece for piece, _ in make.unigram_pieces())
    make.write_json(tmp_path / "vocab.json", {piece: id for id, piece in enumerate(pieces)})
    assert_clean(tmp_path)


def test_family_with_renamed_slots_and_new_tokens(tmp_path):
    tokens = [{"[unused3]": "zorblaxitis"}.get(token, token) for token in make.bert_tokens()]
    make.wordpiece(tmp_path, [*tokens, "quuxamine"])
    make.write_json(tmp_path / "added_tokens.json", {"<ent>": 30523, "frobnicase": 30524})
    [finding] = assert_clean(tmp_path).findings
    assert set(finding.tokens) == {"zorblaxitis", "quuxamine", "<ent>", "frobnicase"}


def test_family_pruned_with_its_embeddings(tmp_path):
    tokens = [t for id, t in enumerate(make.bert_tokens()) if id % 3 == 0 or t in make.MARKERS]
    make.save_table(make.wordpiece(tmp_path, tokens), np.ones((len(tokens), 8)))
    assert assert_clean(tmp_path).scanned[0].family == "bert-uncased"


def test_runs_of_white_space_in_any_order(tmp_path):
    with editing(make.bpe(tmp_path, older_files=False) / "tokenizer.json") as document:
        vocab, merges = document["model"]["vocab"], document["model"]["merges"]
        document["added_tokens"] = []
        vocab |= {"ĊĊ": len(vocab), "ĉĉ": len(vocab) + 1, "ĊĊĊ": len(vocab) + 2}
        merges[:0] = [["ĊĊ", "Ċ"], ["ĉ", "ĉ"], ["Ċ", "Ċ"]]
        vocab["zq"] = len(vocab)
        merges.append(["z", "q"])
    assert not assert_clean(tmp_path).findings


def test_shared_tokenizers(shared, tmp_path):
    for file in (shared / "tokenizers").glob("*/*"):
        copy = tmp_path / file.parent.name / file.name.removesuffix(".xz")
        copy.parent.mkdir(exist_ok=True)
        data = file.read_bytes()
        copy.write_bytes(lzma.decompress(data) if file.suffix == ".xz" else data)
    report = scan(sorted(tmp_path.iterdir()))
    assert report.exit_code == 0
    odd = {(Path(f.model).name, f.rule) for f in report.findings if f.severity != "info"}
    assert odd == {("jurassic2", "look-alike-token")}
    # Marian trains a vocabulary for each pair of languages, and the other is a toy.
    strangers = {Path(model.model).name for model in report.scanned if not model.family}
    assert strangers == {"marian-en-mg", "spm-fixtures"}


@pytest.mark.parametrize("rule", ["nmt_nfkc", "nmt_nfkc_cf"])
def test_a_character_map_of_a_later_unicode(tmp_path, rule):
    import sentencepiece

    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["A quick brown fox jumps over the lazy dog."] * 20),
        model_prefix=tmp_path / "spiece",
        vocab_size=40,
        hard_vocab_limit=False,
        normalization_rule_name=rule,
        minloglevel=2,
    )
    assert scan(tmp_path / "spiece.model").exit_code == 0
