import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.models.decision import Answer
from lexaudit.models.errors import ModelError
from lexaudit.models.load import ModelOptions, load_classifier
from tests.attack.toy import answers_of

SCORED = Answer("pos", {"neg": 0.25, "pos": 0.75})
LABELS = ("neg", "pos")


def answer(returned, **options):
    return answers_of(load_classifier(lambda texts: returned, ModelOptions(**options)), ["a"])[0]


@pytest.mark.parametrize(
    ("returned", "options", "expected"),
    [
        ([{"neg": 0.25, "pos": np.float32(0.75)}], {}, SCORED),
        (["spam"], {}, Answer("spam", {})),
        (np.array([1]), {}, Answer("1", {})),
        (iter([True]), {"labels": LABELS}, Answer("pos", {})),
        ([{"label": "pos", "score": 0.75}], {}, Answer("pos", {"pos": 0.75})),
        (
            [[{"label": "LABEL_1", "score": 0.75}, {"label": "LABEL_0", "score": 0.25}]],
            {"labels": LABELS},
            SCORED,
        ),
        (np.array([[0.25, 0.75]]), {"labels": LABELS}, SCORED),
        ([0.75], {"labels": LABELS}, SCORED),
        ([[1000.0, 1000 + math.log(3)]], {"labels": LABELS, "logits": True}, SCORED),
    ],
)
def test_a_function_may_answer_in_any_usual_way(returned, options, expected):
    got = answer(returned, **options)
    assert got.label == expected.label
    assert got.probabilities == pytest.approx(expected.probabilities)
    assert list(got.probabilities) == list(expected.probabilities)


def test_a_stated_label_is_the_decision_even_below_one_half():
    returned = [{"label": "pos", "scores": {"neg": 0.7, "pos": 0.3}}]
    assert answer(returned).label == "pos"


@pytest.mark.parametrize(
    ("returned", "options", "message"),
    [
        (None, {}, "NoneType"),
        ("p", {}, "a str"),
        ([], {}, "0 answers for 1"),
        ([{}], {}, "no label or scores"),
        ([{"pos": "high"}], {}, "not numbers"),
        ([[-2.0, 3.0]], {}, "--logits"),
        ([[0.2, 0.3, 0.5]], {"labels": LABELS}, "3 scores, but 2 labels"),
        (["neutral"], {"labels": LABELS}, "not among --labels"),
    ],
)
def test_an_unusable_answer_ends_the_run(returned, options, message):
    with pytest.raises(InputError, match=message):
        answer(returned, **options)


@pytest.mark.parametrize("returned", [[None], [{"a": math.nan, "b": 0.5}]])
def test_a_missing_answer_costs_only_its_row(returned):
    with pytest.raises(ModelError, match="the model gave"):
        answer(returned)


def test_a_function_file_may_import_its_neighbours_and_print(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "shop_words.py").write_text("GOOD = 'good'")
    file = tmp_path / "json.py"
    source = (
        "import json, shop_words\nprint('loading')\n"
        "def predict(texts):\n    print(json.dumps(texts))\n"
        "    return ['pos' if shop_words.GOOD in text else 'neg' for text in texts]\n"
    )
    file.write_text(source)
    model = load_classifier(f"{file}:predict")
    assert capsys.readouterr() == ("", "loading\n")
    assert [one.label for one in answers_of(model, ["good", "poor"])] == ["pos", "neg"]
    assert capsys.readouterr().out == ""
    file.write_text(source.replace("'pos'", "'yes'"))
    edited = load_classifier(f"{file}:predict")
    assert edited.fingerprint() != model.fingerprint()
    assert answers_of(edited, ["good"])[0].label == "yes"


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("", "other.py:f", "no file"),
        ("f = 1", "m.py:f", "no function called 'f'"),
        ("import no_such_library", "m.py:f", "ModuleNotFoundError"),
        ("raise SystemExit(0)", "m.py:f", "SystemExit"),
        ("", "m.py", "m.py:predict"),
    ],
)
def test_an_unusable_function_file(tmp_path, source, name, message):
    (tmp_path / "m.py").write_text(source)
    with pytest.raises(InputError, match=message):
        load_classifier(f"{tmp_path}/{name}")


def test_a_function_that_exits_is_no_pass():
    with pytest.raises(IncompleteError):
        load_classifier(lambda texts: sys.exit(0)).predict(["a"])


TRAINING = ["good fun", "good", "great", "bad", "bad dull", "awful", "a box", "the box", "box"]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "kind", ["probabilities", "margins", "one-against-one", "threshold", "votes"]
)
def test_scikit_learn_answers_as_its_own_predict_does(kind, classes):
    from sklearn.ensemble import VotingClassifier
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import FixedThresholdClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import SVC, LinearSVC

    final = {
        "probabilities": LogisticRegression(),
        "margins": LinearSVC(),
        "one-against-one": SVC(decision_function_shape="ovo"),
        "threshold": FixedThresholdClassifier(LogisticRegression(), threshold=0.95)
        if classes == 2
        else SVC(),
        "votes": VotingClassifier([("only", LogisticRegression())]),
    }[kind]
    labels = [name for name in ("pos", "neg", "flat")[:classes] for _ in range(3)]
    pipeline = make_pipeline(CountVectorizer(), final).fit(TRAINING[: len(labels)], labels)
    model = load_classifier(pipeline)
    assert [one.label for one in answers_of(model, TRAINING)] == list(pipeline.predict(TRAINING))
    assert model.labels == tuple(pipeline.classes_)
    assert model.fingerprint() == load_classifier(pipeline).fingerprint() is not None
    if kind in ("probabilities", "margins"):
        assert sum(answers_of(model, ["good"])[0].probabilities.values()) == pytest.approx(1)


def test_labels_rename_classes_but_never_swap_them():
    def model(own, given):
        inner = load_classifier(lambda texts: [[0.25, 0.75]], ModelOptions(labels=own))
        return load_classifier(inner, ModelOptions(labels=given))

    assert answers_of(model(("LABEL_0", "LABEL_1"), LABELS), ["a"]) == [SCORED]
    assert answers_of(model(("NEG", "POS"), LABELS[::-1]), ["a"]) == [SCORED]
    with pytest.raises(InputError, match="has 2 classes"):
        model(LABELS, ("a", "b", "c"))


def test_a_transformers_pipeline_reads_pairs_as_pairs():
    import torch
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad"]
    tokenizer = transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)})
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=7,
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        initializer_range=1.0,
    )
    network = transformers.BertForSequenceClassification(config).eval()
    pipeline = transformers.pipeline("text-classification", model=network, tokenizer=tokenizer)
    for model in (load_classifier(pipeline), load_classifier((network, tokenizer))):
        ours = answers_of(model, ["good bad", ("good", "bad")])
        theirs = pipeline(["good bad"]) + pipeline([{"text": "good", "text_pair": "bad"}])
        for one, other in zip(ours, theirs, strict=True):
            assert one.probabilities[other["label"]] == pytest.approx(other["score"], abs=1e-5)
    with pytest.raises(InputError, match="needs its tokenizer"):
        load_classifier(network)
    with pytest.raises(InputError, match="not a text classifier"):
        load_classifier((network.bert, tokenizer))


def test_importing_the_loaders_is_light():
    heavy = {"torch", "transformers", "polars", "ray", "httpx", "sklearn", "datasets"}
    code = (
        "import sys, lexaudit.data.read, lexaudit.models.load\n"
        "import lexaudit.cluster.workers as cluster\n"
        "with cluster.Workers(lambda: abs) as workers: assert list(workers.map([-1])) == [1]\n"
        f"assert not {heavy} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("returned", "labels", "message"),
    [
        ([{"toxic": 0.9, "insult": 0.8}], None, "add up to 1.70"),
        ([{"neg": 0.2, "pos": 0.1}], LABELS, "add up to 0.30"),
        ([[0.2, 0.1, 0.4]], None, "add up to 0.70"),
        ([{"toxic": 0.002, "insult": 0.001}], None, "independent"),
        ([{"toxic": 0.2, "insult": 0.1}] * 20, None, "independent"),
        ([{"a": 0.5, "b": 0.1}], ("a", "b", "c"), "independent"),
        ([[{"label": "LABEL_0", "score": 0.2}]], LABELS, "one logit"),
        ([{"label": "LABEL_0", "score": score} for score in [0.9, 0.2] * 10], None, "one logit"),
        ([{"pos": 0.2}], LABELS, "one logit"),
    ],
)
def test_scores_that_are_no_choice_among_classes_are_refused(returned, labels, message):
    model = load_classifier(lambda texts: returned, ModelOptions(labels=labels))
    with pytest.raises(InputError, match=message):
        model.predict(["a"] * len(returned))


def test_one_named_logit_is_not_read_as_certainty():
    with pytest.raises(InputError, match="one named logit"):
        answer([{"pos": -3.0}], logits=True)
    assert answer([-3.0], logits=True, labels=LABELS).label == "neg"


def test_a_stated_label_stands_beside_independent_scores():
    assert answer([{"label": "b", "scores": {"a": 0.9, "b": 0.8}}]) == Answer("b", {})


@given(
    st.lists(st.floats(0.01, 1), min_size=2, max_size=30),
    st.integers(1, 30),
    st.sampled_from([2, 4, 16]),
    st.booleans(),
)
def test_the_top_scores_of_one_choice_are_taken_however_rounded(weights, top, places, named):
    scores = {f"c{at}": round(weight / sum(weights), places) for at, weight in enumerate(weights)}
    best = dict(sorted(scores.items(), key=lambda pair: -pair[1])[:top])
    assert answer([best], labels=tuple(scores) if named else None).probabilities == best


@pytest.mark.parametrize("final", ["logistic", "neighbours", "tree neighbours", "svm", "forest"])
def test_using_a_scikit_learn_pipeline_leaves_its_hash(final):
    import pickle

    from sklearn import decomposition, ensemble, linear_model, neighbors, svm
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline

    steps = {
        "logistic": [linear_model.LogisticRegression()],
        "neighbours": [neighbors.KNeighborsClassifier(1)],
        "tree neighbours": [decomposition.TruncatedSVD(), neighbors.KNeighborsClassifier(1)],
        "svm": [svm.SVC()],
        "forest": [ensemble.RandomForestClassifier(3)],
    }[final]
    texts, labels = ["good film", "bad film", "fine plot", "dull plot"] * 2, ["pos", "neg"] * 4
    pipeline = make_pipeline(TfidfVectorizer(stop_words=["the"]), *steps).fit(texts, labels)
    saved = pickle.dumps(pipeline)
    model = load_classifier(pipeline)
    hashes = {model.fingerprint()}
    model.predict(texts)
    hashes |= {model.fingerprint(), load_classifier(pickle.loads(saved)).fingerprint()}
    assert len(hashes) == 1
    pipeline.fit(texts, labels[::-1])
    assert model.fingerprint() not in hashes
