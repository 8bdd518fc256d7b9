"""The whole model against a lock or a reference: weights, settings and other files."""

import json
import shutil
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from ml_dtypes import bfloat16
from safetensors.numpy import load_file, save_file

from lexaudit import audit, lock, repair, scan
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.scan.locks import weight_values
from lexaudit.scan.locks.tensor_values import tensor_values
from lexaudit.tokenizer.formats.extent import Extent
from tests.scan import builders as make
from tests.scan.builders import assert_clean, editing, failing

TABLE = "bert.embeddings.word_embeddings.weight"
SIZES = {"vocab_size": 80, "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
MODULES = [
    {"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"},
    {"idx": 1, "name": "1", "path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
]


def write_onnx(path, table, operation="Gather"):
    import onnx
    from onnx import helper, numpy_helper

    node = helper.make_node(operation, [TABLE, "ids"], ["rows"])
    weights = [numpy_helper.from_array(table, TABLE)]
    path.parent.mkdir(exist_ok=True)
    onnx.save(helper.make_model(helper.make_graph([node], "g", [], [], weights)), path)


def change_weights(folder, change):
    weights = {name: t.copy() for name, t in load_file(folder / "model.safetensors").items()}
    save_file(change(weights), folder / "model.safetensors", {"format": "pt"})


def exchanged(table, one, other):
    table = table.copy()
    table[[one, other]] = table[[other, one]]
    return table


def fine_tuned(weights):
    random = np.random.default_rng(0)
    return {
        name: t + random.normal(0, 1e-3, t.shape).astype(t.dtype) for name, t in weights.items()
    }


@pytest.fixture(scope="module")
def trusted(tmp_path_factory):
    """A real classifier with an export and sentence-transformers' files, and its lock."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification

    folder = make.wordpiece(tmp_path_factory.mktemp("trusted") / "model")
    torch.manual_seed(0)
    BertForSequenceClassification(BertConfig(**SIZES, intermediate_size=8)).save_pretrained(folder)
    write_onnx(folder / "onnx/model.onnx", load_file(folder / "model.safetensors")[TABLE])
    (folder / "1_Pooling").mkdir()
    make.write_json(folder / "modules.json", MODULES)
    make.write_json(folder / "1_Pooling/config.json", {"pooling_mode_mean_tokens": True})
    make.write_json(folder / "config_sentence_transformers.json", {"prompts": {}})
    make.write_json(folder / "generation_config.json", {"eos_token_id": 3})
    (folder / "handler.py").write_text("print(1)\n")
    lock(folder, folder.with_name("model.lock"))
    return folder


@pytest.fixture
def locked(trusted):
    return trusted.with_name("model.lock")


@pytest.fixture(params=["lock", "folder"])
def reference(request, trusted, locked):
    return locked if request.param == "lock" else trusted


@pytest.fixture
def copy(trusted, tmp_path):
    return shutil.copytree(trusted, tmp_path / "copy")


def test_changed_head_is_named(copy, reference):
    assert not assert_clean(copy, reference=reference).findings
    change_weights(copy, lambda w: w | {"classifier.weight": w["classifier.weight"][::-1].copy()})
    [finding] = failing(copy, reference=reference)
    assert (finding.rule, finding.tokens) == ("weights-changed", ("classifier.weight",))


@pytest.mark.parametrize(
    "change",
    [
        lambda w: w | {TABLE: exchanged(w[TABLE], 2, 3)},
        lambda w: w | {TABLE: w[TABLE].reshape(8, 80)},
        lambda w: w | {TABLE: np.nextafter(w[TABLE], np.float32(9))},
        lambda w: w | {"lm_head.weight": w[TABLE] * 2},
        lambda w: {name: w[name] for name in w if name != "classifier.bias"},
        lambda w: {name.replace("bert.encoder", "other.encoder"): w[name] for name in w},
        lambda w: {name: w[name] * 0 for name in w},
        lambda w: {name: w[name] * np.nan for name in w},
    ],
)
def test_any_change_to_the_weights_fails(copy, reference, change):
    change_weights(copy, change)
    found = scan(copy, reference=reference).failing_findings
    assert {finding.rule for finding in found} & {"weights-changed", "weights-ruined"}


@pytest.mark.parametrize("value", [0, np.nan])
def test_dead_embeddings_do_not_pass_without_a_reference(copy, value):
    change_weights(copy, lambda w: w | {TABLE: np.full_like(w[TABLE], value)})
    assert scan(copy).exit_code == 3


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("config.json", {"hidden_act": "relu"}),
        ("config.json", {"rope_theta": 5.0}),
        ("config.json", {"problem_type": "multi_label_classification"}),
        ("config.json", {"dtype": "float16"}),
        ("config.json", {"id2label": {"0": "POS", "1": "NEG"}}),
        ("config.json", {"of_a_later_release": True}),
        ("generation_config.json", {"temperature": 9.0}),
        ("generation_config.json", {"begin_suppress_tokens": [4]}),
        ("generation_config.json", {"stop_strings": ["[MASK]"]}),
        ("generation_config.json", {"eos_token_id": 4}),
        ("config_sentence_transformers.json", {"default_prompt_name": "a"}),
        ("config_sentence_transformers.json", {"prompts": {"query": "Zorblax "}}),
        ("1_Pooling/config.json", {"pooling_mode_cls_token": True}),
    ],
)
def test_one_changed_setting_is_one_finding(copy, reference, file, change):
    with editing(copy / file) as document:
        document.update(change)
    [finding] = failing(copy, reference=reference)
    assert (finding.rule, finding.file) == ("settings-changed", file)


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("adapter_config.json", '{"peft_type": "LORA"}'),
        ("sentence_xlnet_config.json", '{"max_seq_length": 20}'),
        ("custom_generate/generate.py", "pass"),
        ("handler.py", "print(2)"),
        ("tf_model.h5", "weights"),
        ("disguised.json", '{"format": "lexaudit-lock", "temperature": 9}'),
        ("modules.json", None),
        ("1_Pooling/config.json", None),
        ("config.json", None),
    ],
)
def test_new_changed_or_missing_file(copy, reference, file, content):
    (copy / file).parent.mkdir(exist_ok=True)
    (copy / file).write_text(content) if content else (copy / file).unlink()
    assert file in [finding.file for finding in failing(copy, reference=reference)]


def test_what_changes_no_behaviour_passes(copy, locked, reference):
    shutil.rmtree(copy / "onnx")
    shutil.copyfile(locked, copy / "pins.json")
    (copy / "README.md").write_text("A model.")
    (copy / "handler.py").write_bytes(b"print(1)\r\n")
    # As sentence-transformers 6 saves them.
    make.write_json(
        copy / "1_Pooling/config.json", {"pooling_mode": "mean", "include_prompt": True}
    )
    (copy / "modules.json").write_text(json.dumps(MODULES).replace("models.", "base.modules.x."))
    with editing(copy / "config_sentence_transformers.json") as config:
        config.update(prompts={"query": ""}, similarity_fn_name="cosine", __version__={})
    [note] = assert_clean(copy, reference=reference).findings
    assert note.tokens == ("onnx/model.onnx",)


def test_model_without_its_weights_fails_a_lock(copy, locked):
    shutil.rmtree(copy / "onnx")
    (copy / "model.safetensors").unlink()
    assert failing(copy, "files-missing", reference=locked)


def test_onnx_export(copy, reference):
    table = load_file(copy / "model.safetensors")[TABLE]
    write_onnx(copy / "onnx/model.onnx", exchanged(table, 60, 61))
    [finding] = failing(copy, reference=reference)
    assert (finding.file, finding.tokens) == ("onnx/model.onnx", (TABLE,))
    write_onnx(copy / "onnx/model.onnx", table, "GatherND")
    assert "graph" in failing(copy, reference=reference)[0].message


def test_gguf_under_another_name(tmp_path):
    def write(name, table):
        return make.gguf(tmp_path / name, ["[UNK]", "▁a", "b"], table=table)

    table = np.arange(6, dtype=np.float32).reshape(3, 2)
    lock(write("one.gguf", table), tmp_path / "x.lock")
    assert_clean(write("two.gguf", table), reference=tmp_path / "x.lock")
    [finding] = failing(write("two.gguf", table + 1), reference=tmp_path / "x.lock")
    assert finding.tokens == ("token_embd.weight",)
    path = write("two.gguf", table)
    path.write_bytes(path.read_bytes().replace(b"bert", b"bart", 1))
    assert failing(path, reference=tmp_path / "x.lock")[0].tokens == ("general.architecture",)


def test_pickled_weights(copy, locked, tmp_path, monkeypatch):
    import torch
    from safetensors.torch import load_file

    weights = {name: t.clone() for name, t in load_file(copy / "model.safetensors").items()}
    (copy / "model.safetensors").unlink()
    torch.save(weights, copy / "pytorch_model.bin")
    assert_clean(copy, reference=locked)
    lock(copy, tmp_path / "x.lock")
    monkeypatch.setattr(weight_values, "can_unpickle", lambda: False)
    assert_clean(copy, reference=tmp_path / "x.lock")
    torch.save(weights | {"classifier.bias": torch.ones(2)}, copy / "pytorch_model.bin")
    assert "as bytes" in failing(copy, reference=tmp_path / "x.lock")[0].message


def test_fine_tuned_child(copy, trusted, locked, tmp_path, cli):
    change_weights(copy, fine_tuned)
    with editing(copy / "config.json") as config:
        config["problem_type"] = "single_label_classification"
    result = cli("scan", copy, "--reference", trusted)
    assert result.returncode == 0
    assert "25 of 25 tensors differ" in result.stdout and "were not judged" in result.stdout
    assert failing(copy, "weights-changed", reference=locked)
    assert_clean(copy, reference=locked, skip="model")
    assert cli("lock", trusted, "--out", tmp_path / "x.lock", "--tokenizer-only").returncode == 0
    for tokenizer_only in (tmp_path / "x.lock", Path(__file__).with_name("version-1.lock")):
        report = assert_clean(copy, reference=tokenizer_only)
        assert "a tokenizer only" in report.scanned[0].coverage[-1].detail


def test_markers_exchanged_in_a_fine_tuned_child(copy, trusted, tmp_path):
    change_weights(copy, lambda w: fine_tuned(w | {TABLE: exchanged(w[TABLE], 2, 3)}))
    [finding] = failing(copy, reference=trusted)
    assert (finding.rule, finding.tokens) == ("rows-exchanged", ("[CLS]", "[SEP]"))
    assert repair(copy, reference=trusted, out=tmp_path / "mended").exit_code == 0


def test_tied_copies_cannot_all_be_left_out(tmp_path):
    table = np.arange(160, dtype=np.float32).reshape(80, 2)
    tied = {"shared.weight": table, "encoder.embed_tokens.weight": table.copy()}
    file = make.wordpiece(tmp_path / "model") / "model.safetensors"
    save_file(tied | {"other": table[0].copy()}, file)
    lock(file.parent, tmp_path / "x.lock")
    save_file({"shared.weight": table, "other": table[0].copy()}, file)
    assert_clean(file.parent, reference=tmp_path / "x.lock")
    save_file({"other": table[0].copy()}, file)
    assert set(failing(file.parent, reference=tmp_path / "x.lock")[0].tokens) == set(tied)


def test_second_sentencepiece_file(tmp_path):
    folder = make.sentencepiece(tmp_path / "model/source.spm")
    make.sentencepiece(folder / "target.spm")
    lock(folder, tmp_path / "x.lock")
    make.sentencepiece(folder / "target.spm", kinds={"▁good": 3})
    assert failing(folder, reference=tmp_path / "x.lock")[0].file == "target.spm"


def test_audit_of_objects_in_memory(trusted, reference, tmp_path):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = AutoModelForSequenceClassification.from_pretrained(trusted)
    parts = model, AutoTokenizer.from_pretrained(trusted)
    assert audit(parts, reference=reference).exit_code == 0
    model.classifier.bias.data += 1
    [finding] = audit(parts, reference=reference).failing_findings
    assert finding.tokens == ("classifier.bias",)


# Each as transformers 4 wrote it.
@pytest.mark.parametrize(
    "config",
    [
        {"model_type": "bert", "gradient_checkpointing": False, "max_length": 20},
        {
            "model_type": "llama",
            "rope_theta": 5e5,
            "rope_scaling": {"type": "linear", "factor": 2.0},
        },
        {"model_type": "gpt_neox", "rotary_emb_base": 100, "rotary_pct": 0.5},
        {"model_type": "qwen2", "num_key_value_heads": 1, "use_sliding_window": False},
        {"model_type": "gemma3_text", "num_key_value_heads": 1, "rope_local_base_freq": 50.0},
        {"model_type": "modernbert", "global_rope_theta": 500.0, "pad_token_id": 0},
        {
            "model_type": "t5",
            "num_layers": 1,
            "feed_forward_proj": "gated-gelu",
            "tie_word_embeddings": False,
        },
        {"model_type": "gpt2"},
    ],
    ids=lambda config: config["model_type"],
)
def test_saving_again_in_shards_passes(tmp_path, config):
    import transformers

    first, second = make.wordpiece(tmp_path / "first"), make.wordpiece(tmp_path / "second")
    config = config | SIZES | {"intermediate_size": 8, "torch_dtype": "float32"}
    make.write_json(first / "config.json", config)
    loaded = transformers.AutoConfig.from_pretrained(first)
    kinds = {"bert": "MaskedLM", "modernbert": "MaskedLM", "t5": "Seq2SeqLM"}
    auto = getattr(transformers, f"AutoModelFor{kinds.get(config['model_type'], 'CausalLM')}")
    model = auto.from_config(loaded)
    # With the tied copies and the names of an old checkpoint.
    weights = {name: tensor.numpy().copy() for name, tensor in model.state_dict().items()}
    old = {name.replace("LayerNorm.weight", "LayerNorm.gamma"): weights[name] for name in weights}
    save_file(old, first / "model.safetensors")
    make.write_json(first / "config.json", config | {"architectures": [type(model).__name__]})
    lock(first, tmp_path / "x.lock")
    auto.from_pretrained(first).save_pretrained(second, max_shard_size="2KB")
    assert (second / "model.safetensors.index.json").exists()
    assert not assert_clean(second, reference=tmp_path / "x.lock").findings
    # transformers 4 obeys the old key, even beside the new one.
    with editing(second / "config.json") as saved:
        saved["rope_theta"] = 7.0
    assert failing(second, "settings-changed", reference=tmp_path / "x.lock")


def values_of(array):
    kind = {"bfloat16": "BF16", "float16": "F16", "float32": "F32"}[array.dtype.name]
    return tensor_values(Extent(kind, array.shape, 0, array.nbytes), BytesIO(array.tobytes()).read)


@given(arrays(np.uint16, st.integers(1, 80)), st.sampled_from([np.float16, bfloat16]))
def test_digest_follows_values_and_not_their_type(bits, dtype):
    narrow = bits.view(dtype)
    with np.errstate(all="ignore"):
        wide = narrow.astype(np.float32)
    expected = "not-finite" if not np.isfinite(wide).all() else None if wide.any() else "zero"
    assert values_of(narrow).state == values_of(wide).state == expected
    if not np.isnan(wide).any():
        assert values_of(narrow).equals(values_of(wide))
    nudged = wide.copy()
    nudged.view(np.uint32)[-1] ^= 1
    assert not values_of(nudged).equals(values_of(narrow))


def test_newer_lock_is_not_replaced(trusted, locked, tmp_path):
    newer = locked.read_text().replace('"schema_version": 3', '"schema_version": 4')
    (tmp_path / "x.lock").write_text(newer)
    with pytest.raises(InputError, match="newer"):
        lock(trusted, tmp_path / "x.lock", replace=True)
    assert (tmp_path / "x.lock").read_text() == newer


def test_linked_folder_inside_the_model_is_followed(cli, copy, tmp_path):
    (copy / "export").symlink_to("onnx")
    assert cli("repair", copy, "--out", tmp_path / "mended").returncode == 0
    assert (tmp_path / "mended/export/model.onnx").is_file()


@pytest.mark.parametrize("target", ["../outside", "."])
@pytest.mark.parametrize("inner", ["", "tokenizer"])
def test_other_linked_folder_is_named(cli, tmp_path, target, inner):
    make.wordpiece(tmp_path / "model" / inner)
    make.wordpiece(tmp_path / "outside")
    (tmp_path / "model/linked").symlink_to(target)
    result = cli("scan", tmp_path / "model")
    assert result.returncode == 3 and "linked in" in result.stdout
    assert cli("repair", tmp_path / "model", "--out", tmp_path / "mended").returncode == 3
    with pytest.raises(IncompleteError, match="not followed"):
        lock(tmp_path / "model", tmp_path / "x.lock")


@pytest.mark.parametrize("file", ["weights/model.safetensors", "onnx/model.onnx"])
def test_weights_in_a_subfolder_are_read(model, file):
    table = exchanged(make.load_table(model), 100, 200)
    (model / "model.safetensors").unlink()
    (model / file).parent.mkdir()
    if file.endswith(".onnx"):
        write_onnx(model / file, table)
    else:
        make.save_table(model / "weights", table)
    [finding] = failing(model)
    assert (finding.rule, finding.file) == ("rows-exchanged", file)
