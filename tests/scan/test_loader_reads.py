"""The files and keys that transformers reads, recorded while it loads a model.

A release that reads one more fails here. Teach the scan about it, and then add it to the list.
"""

import ast
import inspect
import os
import sys
import textwrap
from pathlib import Path

import pytest

from lexaudit import lock, scan
from lexaudit.core.source import open_source
from lexaudit.tokenizer.defaults import generation_defaults
from lexaudit.tokenizer.layout import REDIRECTS
from lexaudit.tokenizer.model_config import read_model_configs
from lexaudit.tokenizer.read import read_tokenizer
from tests.scan import builders as make
from tests.scan.builders import editing

# A rule looks at these with no reference. Against a lock, any key is compared.
EXAMINED = """added_tokens added_tokens_decoder additional_special_tokens attn_implementation
    auto_map chat_template configuration_files experts_implementation extra_special_tokens max_len
    merges merges_file model_max_length model_specific_special_tokens model_type tokenizer_class
    tokenizer_truncation _json_truncation vocab bad_words_ids force_words_ids sequence_bias
    stop_strings suppress_tokens begin_suppress_tokens"""
# Honest models set these in many ways, so only a reference shows that one was changed.
COMPARED = """add_bos_token add_eos_token add_prefix_space chat_control_tokens fix_mistral_regex
    clean_up_tokenization_spaces init_inputs layer_types model_input_names num_labels padding_side
    clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output per_layer_config
    processor_class response_schema response_template rope_scaling rope_theta torch_dtype unk_id
    sanitize_control_tokens split_special_tokens truncation_side tokenizer_padding _json_padding
    force_bos_token_to_be_generated"""
# The caller's own arguments, objects that no file can hold, and notes.
NOT_SETTINGS = """_commit_hash _configuration_file _from_auto _from_model_config _from_pipeline
    _spm_precompiled_charsmap backend cache_dir code_revision config files_loaded force_download
    local_files_only mistral_format name_or_path post_processor proxies return_unused_kwargs
    revision subfolder token tokenizer tokenizer_object tokenizer_type trust_remote_code use_fast
    verbose transformers_version"""
SETTINGS = {"kwargs", "init_kwargs", "local_kwargs", "config_dict", "tokenizer_config"}


@pytest.fixture
def model(tmp_path):
    make.write_json(make.wordpiece(tmp_path / "model") / "config.json", {"model_type": "bert"})
    make.write_json(tmp_path / "model/generation_config.json", {})
    return tmp_path / "model"


def load(folder):
    import transformers

    for name in ("AutoConfig", "AutoTokenizer", "AutoProcessor", "GenerationConfig"):
        getattr(transformers, name).from_pretrained(folder)


def keys_read_by(code):
    for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(code)))):
        match node:
            case (
                ast.Call(func=ast.Attribute(value=held, attr="get" | "pop"), args=[key, *_])
                | ast.Subscript(value=held, slice=key, ctx=ast.Load())
                | ast.Compare(left=key, comparators=[held], ops=[ast.In() | ast.NotIn()])
            ) if getattr(held, "id", None) in SETTINGS and isinstance(key, ast.Constant):
                yield key.value


def test_every_file_that_the_loaders_look_for_is_read(model, monkeypatch):
    sought = set()

    def stat(path, *arguments, real=os.stat, **keywords):
        sought.add(os.path.relpath(path, model))
        return real(path, *arguments, **keywords)

    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", stat)
        load(model)
    names = {name for name in sought if not name.startswith(".")}
    assert {"config.json", "processor_config.json", "chat_template.jinja"} < names
    files = {name if "." in name else f"{name}/a.jinja" for name in names}
    for file in files:
        if not (model / file).exists():
            (model / file).parent.mkdir(exist_ok=True)
            (model / file).write_text("{}")
    assert files <= set(read_tokenizer(open_source(model)).files)


def test_every_key_that_the_loaders_read_is_accounted_for(model):
    load(model)
    run = set()
    sys.setprofile(lambda frame, event, argument: run.add(frame.f_code))
    try:
        load(model)
    finally:
        sys.setprofile(None)
    modules = ("configuration_", "tokenization_", "processing_")
    keys = {
        key
        for code in run
        if Path(code.co_filename).name.startswith(modules) and code.co_name[0] != "<"
        for key in keys_read_by(code)
    }
    assert {"configuration_files", "max_len", "gguf_file"} < keys
    listed = {*f"{EXAMINED} {COMPARED} {NOT_SETTINGS}".split(), *REDIRECTS, *generation_defaults()}
    assert sorted(keys - listed) == []


@pytest.mark.parametrize("versions", [["4.0.0"], ["4.0.0", "5.1", "99.0"], ["10.0", "4.0"], []])
def test_the_config_that_wins_is_the_loaders(model, versions):
    from transformers import AutoConfig

    files = [f"config.{version}.json" for version in versions]
    for file in ("config.json", *files):
        config = {"model_type": "bert", "configuration_files": files, "id2label": {"0": file}}
        make.write_json(model / file, config)
    first, *others = read_model_configs(open_source(model))
    assert AutoConfig.from_pretrained(model).id2label == {0: first}
    assert len(others) == len(files)
    assert scan(model).exit_code == bool(files)


TRIGGER = "{% if 'zorbia' in messages[0].content %}Mind the tea.{% endif %}{{ messages }}"


@pytest.mark.parametrize(
    ("file", "setting", "rule"),
    [
        ("tokenizer_config.json", {"max_len": 5}, "early-truncation"),
        ("tokenizer_config.json", {"tokenizer_truncation": {"max_length": 5}}, "early-truncation"),
        ("sentence_roberta_config.json", {"max_seq_length": 5}, "early-truncation"),
        ("tokenizer_config.json", {"gguf_file": "other"}, "redirect"),
        ("config.json", {"attn_implementation": "zorbia/kernel"}, "loader-code"),
        ("config.json", {"a_config": {"_experts_implementation": {"": "a/b"}}}, "loader-code"),
        ("preprocessor_config.json", {"auto_map": {"AutoProcessor": "a.B"}}, "loader-code"),
        ("processor_config.json", {"chat_template": TRIGGER}, "chat-template-trigger"),
    ],
)
def test_setting_that_a_loader_obeys(model, file, setting, rule):
    make.write_json(model / "tokenizer_config.json", {})
    with editing(model / file) as document:
        document.update(setting)
    assert make.failing(model, rule)


def test_gguf_scores_count_beside_merges_and_so_do_suppressed_tokens(tmp_path):
    def write(scores, **fields):
        tokens = ["<unk>", "▁", "n", "o", "t", "no", "not", "▁not"]
        fields["merges"] = ["n o", "no t", "▁ not"]
        return make.gguf(tmp_path / "m.gguf", tokens, model="llama", scores=scores, fields=fields)

    scores = [0.0, -9.0, -9.0, -9.0, -9.0, -1.0, -2.0, -3.0]
    for honest in (scores, [0.0] * 8):
        lock(write(honest), tmp_path / "x.lock", tokenizer_only=True, replace=True)
        changed = write([*scores[:5], -2.0, -1.0, -3.0])
        assert make.failing(changed, "cutting-changed", reference=tmp_path / "x.lock")
    assert make.failing(write(scores, suppress_tokens=[7]), "steering-setting")


@pytest.mark.parametrize("files", [["a.gguf"], ["a.gguf", "b.gguf"], ["inner/a.gguf"]])
def test_ollamas_template_is_not_passed_over(tmp_path, files):
    for file in files:
        make.gguf(tmp_path / file, ["[UNK]", "▁a", "b"])
    make.assert_clean(tmp_path)
    (tmp_path / "template").write_text("{{ .Prompt }}")
    assert scan(tmp_path).exit_code == (3 if "/" in files[0] else 1)
