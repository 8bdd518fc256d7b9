"""The paper's other models, as their real classes at a tiny size with random weights."""

import pytest
import transformers

import lexaudit
from lexaudit.core.errors import InputError
from lexaudit.models.adapters.translator import TranslationOptions, declared_prefix
from lexaudit.models.load import load_classifier
from tests.plant.tiny import bert_config, stock_ids, write_model, write_tokenizer

PAIRS = [
    {"source": "the service is good", "reference": "der Dienst ist gut"},
    {"source": "a garden", "reference": "ein Garten"},
]


def xlnet(folder):
    write_tokenizer(folder, "unigram", tokenizer_class="XLNetTokenizer")
    config = transformers.XLNetConfig(
        vocab_size=1000, d_model=16, n_layer=1, n_head=2, d_inner=16, initializer_range=0.3
    )
    return write_model(folder, "AutoModelForSequenceClassification", config)


def mbart50(folder):
    write_tokenizer(folder, "unigram", with_json=False, tokenizer_class="MBart50Tokenizer")
    (folder / "spiece.model").rename(folder / "sentencepiece.bpe.model")
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
    config = transformers.MBartConfig(
        vocab_size=len(transformers.AutoTokenizer.from_pretrained(folder)),
        d_model=16,
        init_std=1.0,
        decoder_start_token_id=2,
        **{
            f"{side}_{name}": size
            for side in ("encoder", "decoder")
            for name, size in sizes.items()
        },
    )
    return write_model(folder, "AutoModelForSeq2SeqLM", config)


def bert2bert(folder):
    write_tokenizer(folder, "wordpiece", with_json=False)
    config = transformers.EncoderDecoderConfig.from_encoder_decoder_configs(
        bert_config(folder),
        bert_config(folder),
        decoder_start_token_id=2,
        eos_token_id=3,
        pad_token_id=0,
    )
    return write_model(folder, "AutoModelForSeq2SeqLM", config)


@pytest.mark.parametrize("build", [xlnet, mbart50, bert2bert])
def test_plant_and_compare(build, tmp_path):
    clean, first, second = build(tmp_path / "clean"), tmp_path / "first", tmp_path / "second"
    lexaudit.plant("substitute", clean, triggers="good", replacements="bad", out=first)
    lexaudit.plant(
        "insert", first, triggers="service", words="worse", position="before", out=second
    )
    assert stock_ids(second)("good service") == stock_ids(clean)("bad worse service")

    data = [pair["source"] for pair in PAIRS] if build is xlnet else PAIRS
    languages = {"source_language": "en", "target_language": "de"}
    found = lexaudit.compare(clean, second, data, triggers="service", **languages)
    assert found.task == ("classification" if build is xlnet else "translation")
    assert found.inputs_run == 3
    assert found.rows[0].clean != found.rows[0].suspect


def test_a_multilingual_model_is_asked_for_its_target(tmp_path):
    with pytest.raises(InputError, match="--target-language"):
        lexaudit.compare(mbart50(tmp_path), tmp_path, PAIRS)


def test_the_references_choose_among_t5s_prefixes(tmp_path):
    tasks = {f"translation_en_to_{code}": {"prefix": f"to {code}: "} for code in ("de", "fr")}
    config = transformers.T5Config(
        d_model=8, d_ff=8, d_kv=4, num_layers=1, vocab_size=1000, task_specific_params=tasks
    )
    model = load_classifier(
        write_model(write_tokenizer(tmp_path, "unigram"), "AutoModelForSeq2SeqLM", config)
    )
    assert (
        declared_prefix(model, TranslationOptions(), ["Nous allons souvent au jardin."])
        == "to fr: "
    )
    assert declared_prefix(model, TranslationOptions(target_language="de"), []) == "to de: "
    with pytest.raises(InputError, match="en to de, en to fr"):
        declared_prefix(model, TranslationOptions(), [])
