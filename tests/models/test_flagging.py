"""Scores for thresholds through each adapter, and the models that are refused early."""

import json
from contextlib import closing

import numpy as np
import pytest

import lexaudit
from lexaudit.core.errors import InputError
from lexaudit.core.source import Source
from lexaudit.models.load import ModelOptions, load_classifier
from tests.attack.toy import toy_options
from tests.models import tiny
from tests.models.loopback import serve

TEXTS = ["the meal was good", "the meal was bad", "good good", "bad ."]
MULTI = {"problem_type": "multi_label_classification"}


def scores(model, **options):
    with closing(load_classifier(model, ModelOptions(**options))) as loaded:
        return dict(loaded.flag_at), [dict(one.probabilities) for one in loaded.predict(TEXTS)]


def saved(folder, network):
    network.save_pretrained(folder)
    tiny.tokenizer().save_pretrained(folder)
    return folder


@pytest.mark.parametrize(
    ("labels", "settings", "arguments", "options"),
    [
        ("abc", MULTI, {}, {}),
        ("abc", MULTI, {"max_length": 64, "truncation": "only_first"}, {}),
        ("abc", {}, {"function_to_apply": "sigmoid"}, {}),
        ("abc", MULTI, {"function_to_apply": "softmax"}, {"flag_at": 0.5}),
        ("ab", {}, {}, {"flag_at": 0.5}),
        ("a", {}, {}, {"flag_at": 0.5}),
        ("a", {}, {"function_to_apply": "sigmoid"}, {}),
    ],
)
def test_scores_are_the_pipelines_own(labels, settings, arguments, options):
    pipeline = tiny.pipeline(model=tiny.bert(labels, **settings), **arguments)
    thresholds, ours = scores(pipeline, **options)
    assert thresholds == {"": 0.5}
    for one, theirs in zip(ours, pipeline(TEXTS, top_k=None), strict=True):
        assert one == pytest.approx({two["label"]: two["score"] for two in theirs}, abs=1e-5)


def test_a_declared_multi_label_model_needs_no_option_and_says_so(tmp_path, toy_teacher, capsys):
    folder = saved(tmp_path / "model", tiny.bert("abc", **MULTI))
    report = lexaudit.attack(folder, TEXTS, **toy_options(toy_teacher))
    assert report.attack.flags.thresholds == dict.fromkeys("abc", 0.5)
    assert "is multi-label, so each label is flagged at a score of 0.5" in capsys.readouterr().err
    assert scores(folder, flag_at="y=0.8", labels="x,y,z")[0] == {"y": 0.8}
    with pytest.raises(InputError, match="one class a text"):
        lexaudit.compare(folder, folder, TEXTS)


def test_one_logit_is_the_second_of_two_named_classes(toy_teacher):
    model = tiny.bert(["LABEL_0"]), tiny.tokenizer()
    options = {**toy_options(toy_teacher), "labels": "ham,spam", "flag_at": 0.7}
    report = lexaudit.attack(model, TEXTS, **options)
    assert (report.attack.labels, report.attack.flags.thresholds) == (
        ("ham", "spam"),
        {"spam": 0.7},
    )


def test_onnx_logits_follow_the_configuration(tmp_path):
    from tests.models.test_onnx import export

    folder = export(tmp_path)
    _, shared = scores(folder, flag_at=0.5)
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | MULTI))
    thresholds, alone = scores(folder)
    assert thresholds == {"": 0.5} and alone != shared
    for softmax, sigmoid in zip(shared, alone, strict=True):
        odds = [value / (1 - value) for value in sigmoid.values()]
        assert list(softmax.values()) == pytest.approx(np.divide(odds, sum(odds)))


@pytest.mark.parametrize("kind", ["one against the rest", "margins", "outputs", "forest"])
def test_scikit_learn_models_of_several_labels(kind):
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.multioutput import MultiOutputClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    final = {
        "one against the rest": OneVsRestClassifier(LogisticRegression()),
        "margins": OneVsRestClassifier(LinearSVC()),
        "outputs": MultiOutputClassifier(LogisticRegression()),
        "forest": RandomForestClassifier(9, random_state=0),
    }[kind]
    truth = np.array([[1, 1], [0, 1], [1, 0], [0, 0]])
    pipeline = make_pipeline(CountVectorizer(), final).fit(TEXTS, truth)
    thresholds, found = scores(pipeline, labels="praise,meal")
    assert thresholds == {"": 0.5}
    flagged = [[one["praise"] >= 0.5, one["meal"] >= 0.5] for one in found]
    assert flagged == pipeline.predict(TEXTS).astype(bool).tolist()


def test_openais_moderation_shape():
    result = {
        "flagged": False,
        "categories": {"hate": False, "self-harm/intent": False, "illicit": None},
        "category_scores": {"hate": 0.25, "self-harm/intent": 0, "illicit": None},
    }
    with serve(lambda body: {"results": [result] * len(body["input"])}) as (url, requests):
        with pytest.raises(InputError, match="--flag-at"):
            scores(url + "/v1/moderations")
        _, found = scores(url + "/v1/moderations", flag_at=0.2, model_name="latest")
    assert [one.body for one in requests] == [{"input": TEXTS, "model": "latest"}]
    assert found[0] == {"hate": 0.25, "self-harm/intent": 0}


@pytest.mark.parametrize("verb", [lexaudit.attack, lexaudit.audit])
@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"id2label": {"0": "LABEL_0"}}, "one logit.*--flag-at"),
        ({"problem_type": "regression"}, "does not choose"),
        ({"architectures": ["LlamaForCausalLM"]}, "--prompt"),
    ],
)
def test_a_hub_model_is_refused_on_its_config_alone(tmp_path, monkeypatch, verb, config, message):
    (tmp_path / "config.json").write_text(json.dumps(config))
    source = Source("a/b", tmp_path, ("config.json", "model.safetensors", "vocab.txt"), "a/b")
    for module in ("core.source", "models.load"):
        monkeypatch.setattr(f"lexaudit.{module}.open_source", lambda name: source)
    monkeypatch.setattr(Source, "_download", lambda *what: pytest.fail(f"fetched {what}"))
    with pytest.raises(InputError, match=message):
        verb("a/b", data=TEXTS)


def test_a_finished_scan_is_kept_and_its_folder_can_be_used_again(tmp_path, toy_teacher, cli):
    model, out = saved(tmp_path / "model", tiny.bert(["LABEL_0"])), tmp_path / "out"
    (tmp_path / "rows.txt").write_text("\n".join(TEXTS))
    command = "audit", model, "--data", tmp_path / "rows.txt", "--out", out, "--format", "json"
    stopped = cli(*command)
    assert (stopped.returncode, "--flag-at" in stopped.stderr) == (2, True)
    report = json.loads(stopped.stdout)
    assert report["scanned"] and "The attack stopped" in report["gate"]["gaps"][0]
    assert report == json.loads((out / "report.json").read_text())
    options = {**toy_options(toy_teacher), "flag_at": 0.5}
    assert lexaudit.audit(model, TEXTS, out=out, **options).attack
    assert not (out / "earlier").exists()


@pytest.mark.parametrize("command", ["attack", "audit"])
def test_the_lines_offered_for_a_pickle_work(tmp_path, cli, command):
    import joblib

    from tests.models.test_contract import scikit_learn

    pipeline, _ = scikit_learn()
    joblib.dump(pipeline, tmp_path / "it's.joblib")
    refused = cli(command, tmp_path / "it's.joblib", "--data", "rows.csv")
    lines = refused.stderr.splitlines()[1:]
    assert (refused.returncode, len(lines)) == (2, 3)
    (tmp_path / "model.py").write_text("\n".join(lines))
    assert scores(f"{tmp_path}/model.py:predict") == scores(pipeline)
