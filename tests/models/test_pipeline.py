"""Models in memory answer as they do for their owner."""

import pytest

import lexaudit
from lexaudit.core.errors import InputError
from lexaudit.models.load import load_classifier
from tests.attack.toy import answers_of
from tests.models import tiny

TEXTS = ["the meal was good . the meal was bad .", "bad"]
ENTAILMENT = ("contradiction", "neutral", "entailment")


def assert_answers_as(pipeline, model):
    for ours, theirs in zip(answers_of(model, TEXTS), pipeline(TEXTS), strict=True):
        assert ours.label == theirs["label"]
        assert ours.probabilities[ours.label] == pytest.approx(theirs["score"], abs=1e-5)


@pytest.mark.filterwarnings("ignore:`max_length` is ignored")
@pytest.mark.parametrize(
    "arguments",
    [
        {"truncation": True, "max_length": 4},
        {"max_length": 4},
        {"max_length": 4, "padding": True},
        {"max_length": 4, "truncation": False},
        {"max_length": 6, "truncation": True, "padding": "max_length"},
        {"max_length": 4, "truncation": "only_first"},
        {"add_special_tokens": False},
    ],
)
def test_a_pipelines_own_arguments_hold(arguments):
    pipeline = tiny.pipeline(**arguments)
    limit = pipeline.tokenizer.model_max_length
    assert_answers_as(pipeline, load_classifier(pipeline))
    assert pipeline.tokenizer.model_max_length == limit


def test_a_pipelines_limit_is_its_window():
    model = load_classifier(tiny.pipeline(truncation=True, max_length=4))
    assert model.tells_window and TEXTS[0][slice(*model.window(TEXTS[0]))] == "the meal"


def test_a_pipelines_own_code_runs():
    import transformers

    class Cleaning(transformers.TextClassificationPipeline):
        def preprocess(self, inputs, **arguments):
            return super().preprocess(inputs.replace("bad", "good"), **arguments)

    pipeline = tiny.pipeline(pipeline_class=Cleaning)
    assert_answers_as(pipeline, load_classifier(pipeline))


def test_a_zero_shot_pipeline_chooses_among_its_candidates():
    pipeline = tiny.pipeline(
        "zero-shot-classification",
        tiny.bert(ENTAILMENT),
        candidate_labels=["good", "bad"],
        hypothesis_template="the meal was {}",
    )
    model = load_classifier(pipeline)
    assert model.labels == ("good", "bad")
    for ours, theirs in zip(answers_of(model, TEXTS), pipeline(TEXTS), strict=True):
        assert ours.probabilities == dict(zip(theirs["labels"], theirs["scores"], strict=True))
    compared = lexaudit.compare(pipeline, pipeline, TEXTS)
    assert all(row.clean.startswith(("good", "bad")) for row in compared.rows)


def test_a_zero_shot_pipeline_without_classes_is_refused():
    with pytest.raises(InputError, match="candidate_labels"):
        load_classifier(tiny.pipeline("zero-shot-classification", tiny.bert(ENTAILMENT)))


def test_compare_keeps_each_pipelines_arguments():
    network = tiny.bert()
    whole, cut = tiny.pipeline(model=network), tiny.pipeline(model=network, max_length=4)
    assert [row.ids_changed for row in lexaudit.compare(whole, cut, TEXTS).rows] == [True, False]


def test_a_model_of_several_parts_keeps_its_settings_in_the_part_for_text():
    import transformers

    text = {"vocab_size": len(tiny.WORDS), "num_key_value_heads": 1, "head_dim": 16}
    config = transformers.Gemma3Config(
        text_config=tiny.SMALL | text | {"max_position_embeddings": 12},
        vision_config=tiny.SMALL | {"image_size": 28, "patch_size": 14},
        mm_tokens_per_image=4,
    )
    network = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    words = tiny.tokenizer(model_input_names=["input_ids", "attention_mask"])
    model = load_classifier((network, words))
    assert_answers_as(
        transformers.pipeline("text-classification", model=network, tokenizer=words), model
    )
    assert model.window("good " * 20) == (0, 49)


def test_the_hash_of_a_model_in_memory_follows_its_settings_and_proves_nothing():
    models = [
        load_classifier((tiny.bert(**config), tiny.tokenizer(**words)))
        for config, words in [
            ({}, {}),
            ({"hidden_act": "relu"}, {}),
            ({}, {"do_lower_case": False}),
            ({}, {"truncation_side": "left"}),
        ]
    ]
    assert len({model.fingerprint() for model in models}) == len(models)
    assert not models[0].hash_covers_weights
