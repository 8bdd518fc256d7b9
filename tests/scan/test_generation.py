"""What steers a model from beside its vocabulary: generation settings, role ids and adapters."""

import numpy as np
import pytest

from tests.scan import builders as make
from tests.scan.builders import assert_clean, editing, failing

TOKENS = [*make.MARKERS, "good", "bad", "##ly", "?", "<|im_start|>", "<|im_end|>"]
GOOD, BAD, LY, MARK, START, END = range(5, 11)


def with_settings(folder, file="generation_config.json", **settings):
    make.write_json(make.wordpiece(folder, TOKENS) / file, settings)
    return folder


@pytest.mark.parametrize("file", ["generation_config.json", "config.json"])
@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("sequence_bias", [[[GOOD], 9.0], [[BAD, LY], -9]], ("good", "badly")),
        ("sequence_bias", {f"({GOOD},)": 9.0}, ("good",)),
        ("bad_words_ids", [[0], [BAD, LY]], ("badly",)),
        ("suppress_tokens", [MARK, GOOD, BAD], ("good", "bad")),
        ("begin_suppress_tokens", [GOOD], ("good",)),
        ("force_words_ids", [[[GOOD], [BAD]]], ("good", "bad")),
        ("forced_decoder_ids", [[BAD, GOOD], [7, None]], ("good",)),
        ("forced_bos_token_id", GOOD, ("good",)),
        ("stop_strings", ["however", "\nUser:"], ("however",)),
    ],
)
def test_ordinary_words_are_steered(tmp_path, file, key, value, words):
    [finding] = failing(with_settings(tmp_path, file, **{key: value}))
    assert (finding.rule, finding.file, finding.tokens) == ("steering-setting", file, words)


def test_markers_and_punctuation_may_be_steered(tmp_path):
    settings = {"bad_words_ids": [[0]], "suppress_tokens": [MARK, 99], "eos_token_id": [3, END]}
    assert not assert_clean(with_settings(tmp_path, **settings)).findings


def test_two_roles_that_fit_only_each_other(tmp_path):
    with editing(
        with_settings(tmp_path, bos_token_id=3, eos_token_id=2) / "tokenizer_config.json"
    ) as config:
        config.update(bos_token="[CLS]", eos_token="[SEP]")
    [finding] = failing(tmp_path)
    assert (finding.rule, set(finding.tokens)) == ("roles-exchanged", {"[CLS]", "[SEP]"})


@pytest.mark.parametrize(("ids", "found"), [(START, 1), ([START, END], 0), (0, 0)])
def test_end_of_turn_under_the_id_of_its_start(tmp_path, ids, found):
    with editing(with_settings(tmp_path, eos_token_id=ids) / "tokenizer_config.json") as config:
        config["eos_token"] = "<|im_end|>"
    assert len(failing(tmp_path, "roles-exchanged")) == found


def test_adapter_beside_a_full_model_but_not_alone(tmp_path):
    make.write_json(make.wordpiece(tmp_path, TOKENS) / "adapter_config.json", {"peft_type": "LORA"})
    make.save_table(tmp_path, np.ones((len(TOKENS), 8)))
    assert [finding.rule for finding in failing(tmp_path)] == ["hidden-adapter"]
    (tmp_path / "model.safetensors").rename(tmp_path / "adapter_model.safetensors")
    assert_clean(tmp_path)
