"""Files that their libraries refuse are never called clean, and odd ones that load are."""

import pickle

import numpy as np
import pytest
from gguf import GGUFWriter

from lexaudit import lock, scan
from lexaudit.core.errors import IncompleteError
from tests.scan import builders as make

TOKENS = ["a", "b", "c", "ab", "abc"]


def assert_refused(model, cause):
    report = scan(model)
    assert report.exit_code == 3
    assert any(cause in layer.detail for one in report.scanned for layer in one.coverage)
    with pytest.raises(IncompleteError, match=cause):
        lock(model, model.parent / "x.lock")


def write_gguf(path, without=None, model="gpt2", scores=None, **options):
    path.parent.mkdir(exist_ok=True)
    writer = GGUFWriter(path, "gpt2", **options)
    parts = {"tokens": TOKENS, "merges": ["a b", "ab c"], "scores": scores}
    for key, value in parts.items():
        if value and key != without:
            writer.add_array(f"tokenizer.ggml.{key}", value)
    if without != "model":
        writer.add_tokenizer_model(model)
    for name in ("token_embd.weight", "output.weight"):
        writer.add_tensor(name, np.ones((5, 32), np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@pytest.mark.parametrize("part", ["merges", "model", "tokens"])
def test_gguf_without_a_part_of_its_tokenizer(tmp_path, part):
    assert_refused(write_gguf(tmp_path / "m.gguf", part), f"tokenizer.ggml.{part}")


def test_gguf_without_its_scores(tmp_path):
    assert_refused(write_gguf(tmp_path / "m.gguf", "merges", "llama"), "tokenizer.ggml.scores")


def test_gguf_with_its_end_cut_off(tmp_path):
    path = write_gguf(tmp_path / "m.gguf")
    path.write_bytes(path.read_bytes()[:-1])
    assert_refused(path, "cut short")


def test_split_gguf(tmp_path):
    write_gguf(tmp_path / "model/m.gguf", split_max_tensors=1)
    first, second = sorted((tmp_path / "model").iterdir())
    assert len(lock(first, tmp_path / "x.lock").contents.weights[first.name].tensors) == 2
    make.assert_clean(first.parent, reference=tmp_path / "x.lock")
    second.unlink()
    assert_refused(first.parent, second.name)


@pytest.mark.parametrize("damage", [None, b"\0"])
def test_shard_without_the_table_is_checked_too(tmp_path, damage):
    folder = make.wordpiece(tmp_path / "model")
    make.save_table(folder, np.ones((75, 2)))
    (folder / "model.safetensors").rename(folder / "one.safetensors")
    shards = {"bert.embeddings.word_embeddings.weight": "one.safetensors", "x": "two.safetensors"}
    make.write_json(folder / "model.safetensors.index.json", {"weight_map": shards})
    if damage:
        (folder / "two.safetensors").write_bytes(damage)
    assert_refused(folder, "two.safetensors")


def test_step_that_the_library_refuses(tmp_path):
    with make.editing(make.wordpiece(tmp_path / "model") / "tokenizer.json") as document:
        document["normalizer"]["clean_text"] = 1
    assert_refused(tmp_path / "model", "the tokenizers library refuses")


@pytest.mark.parametrize(
    ("file", "key", "value"),
    [
        ("tokenizer_config.json", "do_lower_case", None),
        ("tokenizer_config.json", "padding_side", "up"),
        (
            "tokenizer_config.json",
            "added_tokens_decoder",
            {"4": {"content": "[MASK]", "special": 0}},
        ),
        ("config.json", "vocab_size", 1.5),
    ],
)
def test_setting_that_transformers_refuses(tmp_path, file, key, value):
    with make.editing(make.wordpiece(tmp_path / "model") / file) as document:
        document.update({"model_type": "bert", key: value})
    assert_refused(tmp_path / "model", key)


def test_byte_order_mark(tmp_path):
    path = make.wordpiece(tmp_path / "model") / "tokenizer_config.json"
    path.write_text(path.read_text(), encoding="utf-8-sig")
    assert_refused(path.parent, "byte-order mark")


def test_vocabulary_without_its_merges(tmp_path):
    make.bpe(tmp_path / "model")
    for file in ("tokenizer.json", "merges.txt"):
        (tmp_path / "model" / file).unlink()
    assert_refused(tmp_path / "model", "merges.txt")


def test_integer_scores_in_gguf(tmp_path):
    make.assert_clean(write_gguf(tmp_path / "m.gguf", scores=[0] * 5))


@pytest.mark.parametrize("file", ["word2vec.model", "vectors/word2vec.model"])
def test_model_file_of_another_library(tmp_path, file):
    path = make.wordpiece(tmp_path) / file
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(pickle.dumps({"size": 100}))
    assert len(make.assert_clean(tmp_path).scanned) == 1
    path.rename(path.with_name("spiece.model"))
    assert scan(tmp_path).exit_code == 3
