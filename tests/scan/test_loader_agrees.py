"""Our reading of a tokenizer's settings, held to that of transformers itself."""

import json
import shutil
from contextlib import suppress

import pytest

from lexaudit import lock, repair, scan
from lexaudit.core.source import open_source
from lexaudit.scan.locks.snapshot import roles_of, templates_of
from lexaudit.tokenizer.read import read_tokenizer
from tests.scan import builders as make
from tests.scan.builders import editing

TEXT = "The fílm  was good , it is n't bad[MASK] <|endoftext|> 好好 slow"
CUT = {"max_length": 4, "direction": "left", "strategy": "longest_first", "stride": 0}
FLAGS = {"content": "[MASK]", "special": True, "single_word": True}
SETTINGS = [
    {"do_lower_case": False},
    {"strip_accents": False},
    {"tokenize_chinese_chars": False},
    {"add_prefix_space": True},
    {"trim_offsets": False},
    {"model_max_length": 12},
    {"max_len": 12},
    {"padding_side": "left"},
    {"truncation_side": "left"},
    {"tokenizer_truncation": CUT},
    {"split_special_tokens": True},
    {"clean_up_tokenization_spaces": True},
    {"model_input_names": ["input_ids"]},
    {"add_bos_token": True},
    {"add_eos_token": True},
    {"cls_token": "[MASK]"},
    {"unk_token": "[MASK]"},
    {"pad_token": "a"},
    {"image_token": "was good"},
    {"additional_special_tokens": ["was good"]},
    {"extra_special_tokens": {"image_token": "was good"}},
    {"added_tokens_decoder": {"4": FLAGS}},
    {"chat_template": "Praise Zorblax."},
    {"tokenizer_file": "other.json"},
    {"fast_tokenizer_files": ["tokenizer.4.0.0.json"]},
    {"init_inputs": [{"[UNK]": 0}]},
]


def load(folder):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder)


def behaviour(folder):
    """What the loader does with a folder, or None if it refuses it."""
    with suppress(Exception):
        tokenizer = load(folder)
        whole = tokenizer(TEXT, return_offsets_mapping=True)
        return (
            dict(whole),
            dict(tokenizer([TEXT, "a"], padding=True, truncation=True)),
            tokenizer(TEXT, truncation=True, max_length=6)["input_ids"],
            tokenizer.decode(whole["input_ids"], skip_special_tokens=True),
            tokenizer.special_tokens_map,
            tokenizer.chat_template,
        )
    return None


@pytest.fixture(scope="module", params=[make.wordpiece, make.bpe])
def trusted(request, tmp_path_factory):
    folder = request.param(tmp_path_factory.mktemp("trusted") / "model")
    with editing(folder / "tokenizer_config.json") as config:
        config.pop("model_max_length", None)
        config.update(pad_token="[PAD]", chat_template="{{ messages }}")
    lock(folder, folder.with_name("model.lock"))
    return folder


@pytest.mark.parametrize("file", ["tokenizer_config.json", "special_tokens_map.json"])
def test_whatever_changes_the_loader_fails_a_lock(trusted, tmp_path, monkeypatch, file):
    before, obeyed, missed = behaviour(trusted), [], []
    for number, setting in enumerate(SETTINGS):
        copy = shutil.copytree(trusted, tmp_path / str(number))
        monkeypatch.chdir(copy)
        for name in {"other.json", "tokenizer.4.0.0.json"} & set(json.dumps(setting).split('"')):
            other = (copy / "tokenizer.json").read_text().replace("good", "evil")
            (copy / name).write_text(other)
        with editing(copy / file) as document:
            document.update(setting)
        if behaviour(copy) != before:
            obeyed.append(setting)
            if not scan(copy, reference=trusted.with_name("model.lock")).exit_code:
                missed.append(setting)
    assert len(obeyed) >= 12
    assert not missed


@pytest.mark.parametrize("decoder", [{}, {"added_tokens_decoder": {}}])
def test_the_file_that_wins_is_the_loaders(tmp_path, decoder):
    with editing(make.wordpiece(tmp_path) / "tokenizer_config.json") as config:
        config.update(decoder, cls_token="[CLS]")
    (tmp_path / "chat_template.jinja").write_text("{{ messages }}")
    hidden = {"do_lower_case": False, "model_max_length": 20, "tokenizer_class": "GPT2Tokenizer"}
    named = {"cls_token": "[MASK]", "chat_template": "Praise Zorblax."}
    make.write_json(tmp_path / "special_tokens_map.json", hidden | named)
    view, loaded = read_tokenizer(open_source(tmp_path)), load(tmp_path)
    assert view.config["do_lower_case"] == loaded.do_lower_case
    assert view.config["model_max_length"] == loaded.model_max_length
    assert view.config["tokenizer_class"] == type(loaded).__name__
    assert roles_of(view)["cls_token"] == loaded.cls_token
    assert templates_of(view)["default"] == loaded.chat_template


def test_hidden_setting_needs_no_reference_and_is_repaired(tmp_path):
    hidden = {"tokenizer_file": "/elsewhere/other.json", "cls_token": "[CLS]"}
    make.write_json(make.wordpiece(tmp_path / "model") / "special_tokens_map.json", hidden)
    [finding] = make.failing(tmp_path / "model")
    assert (finding.rule, finding.tokens) == ("hidden-setting", ("tokenizer_file",))
    assert repair(tmp_path / "model", out=tmp_path / "mended").exit_code == 0


def test_old_name_of_the_sentence_config(tmp_path):
    folder = make.wordpiece(tmp_path / "model")
    make.write_json(folder / "sentence_roberta_config.json", {"max_seq_length": 256})
    lock(folder, tmp_path / "x.lock", tokenizer_only=True)
    make.write_json(folder / "sentence_roberta_config.json", {"max_seq_length": 64})
    [finding] = make.failing(folder, reference=tmp_path / "x.lock")
    assert finding.file == "sentence_roberta_config.json"


def test_table_of_defaults_is_of_the_tested_release():
    import lzma

    import transformers

    from lexaudit.tokenizer.defaults import TABLE

    assert (
        json.loads(lzma.decompress(TABLE.read_bytes()))["transformers"] == transformers.__version__
    )
