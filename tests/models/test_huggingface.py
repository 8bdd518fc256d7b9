import json
import shutil

import pytest

from lexaudit.core.errors import InputError
from lexaudit.models.adapters.huggingface import HuggingFaceClassifier
from lexaudit.models.load import load_classifier
from lexaudit.models.pretrained import on_device
from tests.attack.toy import answers_of


def test_answers_as_the_stock_pipeline_does(sentiment_model):
    from transformers import pipeline

    stock = pipeline(
        "text-classification", model=sentiment_model.model, tokenizer=sentiment_model.tokenizer
    )
    texts = ["A fine film.", "It is what it is, and no more.", "It is what it was, and more.", "?"]
    for answer, expected in zip(answers_of(sentiment_model, texts), stock(texts), strict=True):
        assert answer.label == expected["label"]
        assert answer.probabilities[answer.label] == pytest.approx(expected["score"], abs=1e-4)


def test_the_window_ends_with_the_last_token_read(sentiment_model):
    assert sentiment_model.window("good " * 600) == (0, 5 * 510 - 1)
    assert sentiment_model.window("good film ") == (0, 10)
    assert sentiment_model.window(("good " * 600, "film"), 0) == (0, 5 * 508 - 1)


def test_a_model_with_no_trained_head_is_refused():
    with pytest.raises(InputError, match="not trained for this task"):
        HuggingFaceClassifier.load("distilbert/distilbert-base-uncased")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "no code of its own"),
        ({"attn_implementation": "someone/kernel"}, "does not follow"),
        ({"transformers_weights": "../other.safetensors"}, "does not follow"),
        ({"text_config": {"attn_implementation": {"": "someone/kernel"}}}, "does not follow"),
        ({"configuration_files": ["config.4.0.0.json"]}, "transformers_weights"),
        ({"configuration_files": ["config.99.0.0.json"]}, "config.99.0.0.json"),
    ],
)
def test_a_folder_cannot_make_the_loader_run_or_fetch_anything(
    sentiment_model, tmp_path, config, message
):
    source = sentiment_model.source
    for file in ("vocab.txt", "tokenizer_config.json"):
        shutil.copy(source.path(file), tmp_path)
    (tmp_path / "model.safetensors").touch()
    original = json.loads(source.path("config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps({**original, **config}))
    (tmp_path / "config.4.0.0.json").write_text('{"transformers_weights": "other.safetensors"}')
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match=message):
        HuggingFaceClassifier.load(str(tmp_path))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["config.json", "model.safetensors", "model_head.pkl"], "(?s)SetFit.*predict_proba"),
        (["adapter_config.json", "adapter_model.safetensors"], "(?s)adapter.*merge_and_unload"),
    ],
)
def test_a_model_in_another_form_is_named_with_a_way_to_test_it(tmp_path, files, message):
    for file in files:
        (tmp_path / file).write_text("{}")
    with pytest.raises(InputError, match=message):
        load_classifier(tmp_path)


def test_a_device_that_is_not_there_is_named(sentiment_model):
    with pytest.raises(InputError, match="change --device"):
        on_device(sentiment_model.model, "cuda:99")


def test_a_tokenizer_setting_cannot_lead_out_of_the_folder(sentiment_model, tmp_path):
    from lexaudit.core.source import open_source
    from lexaudit.tokenizer.stock import load_tokenizer

    sentiment_model.tokenizer.save_pretrained(tmp_path / "model")
    shutil.copy(tmp_path / "model" / "tokenizer.json", tmp_path / "tokenizer.1.0.0.json")
    settings = tmp_path / "model" / "tokenizer_config.json"
    outside = {"fast_tokenizer_files": ["../tokenizer.1.0.0.json"]}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | outside))
    with pytest.raises(InputError, match="does not follow"):
        load_tokenizer(open_source(tmp_path / "model"))


def test_eight_bit_layers_stay_close_and_ignore_their_batch():
    import platform

    import torch

    from lexaudit.models.helpers.int8 import Int8Linear

    if platform.machine().lower() not in ("x86_64", "amd64"):
        pytest.skip("eight-bit layers are used on x86 only")
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(64, 32), torch.randn(3, 5, 64)
    inputs[2] *= 100
    fast = Int8Linear(linear)
    assert torch.allclose(fast(inputs)[0], linear(inputs)[0], atol=0.05)
    assert torch.equal(fast(inputs)[0], fast(inputs[:1])[0])


def test_no_kernel_is_fetched_from_the_hub_to_run_a_model(sentiment_model):
    assert sentiment_model.model.use_kernels is False
