"""What every adapter promises the oracle, whatever the model behind it."""

import json
import re
from contextlib import ExitStack, closing

import pytest

import lexaudit
from lexaudit.models.adapters.spread import SpreadClassifier
from lexaudit.models.classifier import Classifier
from lexaudit.models.decision import Decision
from lexaudit.models.load import ModelOptions, load_classifier
from lexaudit.models.shapes import SHAPES
from tests.attack.toy import VECTORS
from tests.models import tiny
from tests.models.loopback import completion, positive, ranked, serve, written

ROWS = [(f"{start} {word}", label) for start in ("the", "the meal", "meal was", "was")
        for word, label in (("good", "pos"), ("bad", "neg"))]  # fmt: skip
LONG = "the meal was good . " * 150
TEXTS = ["the meal was good", "bad", LONG, 'café "{{text}}"\n😀', "bad", "the meal was bad ."]


def scores(texts):
    return [{"neg": 1 - positive(text), "pos": positive(text)} for text in texts]


def function_file(folder, _):
    (folder / "m.py").write_text(
        "from tests.models.loopback import ranked\nf = lambda t: map(ranked, t)"
    )
    return f"{folder}/m.py:f", {}


def scikit_learn(*_):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    return make_pipeline(CountVectorizer(), LogisticRegression()).fit(*zip(*ROWS, strict=True)), {}


def hugging_face(folder, _):
    tiny.bert().save_pretrained(folder / "bert")
    tiny.tokenizer().save_pretrained(folder / "bert")
    return folder / "bert", {}


def zero_shot(*_):
    network = tiny.bert(("contradiction", "entailment"), max_position_embeddings=1024)
    return tiny.pipeline("zero-shot-classification", network, candidate_labels="bad,good"), {}


def onnx(folder, _):
    from tests.models.test_onnx import export

    return export(folder), {}


def student(folder, teacher):
    lexaudit.train(
        [(f"{text} {n}", label) for text, label in ROWS for n in range(3)],
        teacher=teacher,
        out=folder / "student",
        epochs=1,
    )
    return folder / "student", {}


def word_student(folder, _):
    (folder / "vectors.txt").write_text(VECTORS)
    return student(folder, folder / "vectors.txt")


def kserve(body):
    table = [[1 - positive(text), positive(text)] for text in body["inputs"][0]["data"]]
    output = {"name": "scores", "datatype": "FP32", "shape": [len(table), 2], "data": table}
    return {"outputs": [output]}


# A shape with no stand-in here fails the contract.
SERVERS = {
    "huggingface": lambda body: list(map(ranked, body["inputs"])),
    "tei": lambda body: [ranked(text) for (text,) in body["inputs"]],
    "mlflow": lambda body: {"predictions": scores(body["inputs"])},
    "kserve": kserve,
    "moderation": lambda body: {
        "results": [{"category_scores": one} for one in scores(body["input"])]
    },
}


def endpoint(api):
    return lambda _, stack: (
        stack.enter_context(serve(SERVERS[api]))[0],
        {"api": api, "labels": ("neg", "pos"), "request_size": 4}
        | ({"flag_at": 0.5} if api == "moderation" else {}),
    )


def template(folder, stack):
    (folder / "request.json").write_text(json.dumps({"say": "{{text}}"}))
    url, _ = stack.enter_context(serve(lambda body: {"top": ranked(body["say"])}))
    return url, {"request_template": folder / "request.json", "response_path": "top"}


def prompted(folder, stack):
    def reply(body):
        best, other = ranked(body["messages"][0]["content"])
        return completion(
            best["label"], logprobs=written({one["label"]: one["score"] for one in (best, other)})
        )

    (folder / "prompt.txt").write_text("{{text}}")
    url, _ = stack.enter_context(serve(reply))
    return url + "/chat/completions", {"prompt": folder / "prompt.txt", "labels": "neg,pos"}


def spread(folder, stack):
    """With no address, its one worker is this process."""
    path, _ = hugging_face(folder, stack)
    twin = load_classifier(path)
    return SpreadClassifier(twin, lambda: load_classifier(path), ModelOptions(), named=True), {}


ADAPTERS = {
    "function": lambda *_: (scores, {}),
    "function file": function_file,
    "scikit-learn": scikit_learn,
    "Hugging Face": hugging_face,
    "pipeline": lambda *_: (tiny.pipeline(max_length=8), {}),
    "pipeline called": lambda *_: (tiny.pipeline(max_length=8, truncation="only_first"), {}),
    "zero-shot": zero_shot,
    "ONNX": onnx,
    "word student": word_student,
    "sentence student": lambda folder, _: student(folder, hugging_face(folder, _)[0]),
    **{api: endpoint(api) for api in SHAPES},
    "template": template,
    "prompted": prompted,
    "renamed": lambda *given: (
        hugging_face(*given)[0],
        {"labels": ("no", "yes"), "rate_limit": 1e4},
    ),
    "spread": spread,
}
TELL_THEIR_WINDOW = {
    *("Hugging Face", "pipeline", "ONNX", "word student", "sentence student", "renamed", "spread")
}


@pytest.fixture(scope="module", params=ADAPTERS)
def adapter(request, tmp_path_factory):
    """Its kind, the classifier, and a way to open the same model again."""
    with ExitStack() as stack:
        given, options = ADAPTERS[request.param](tmp_path_factory.mktemp("model"), stack)

        def open_model():
            return stack.enter_context(closing(load_classifier(given, ModelOptions(**options))))

        yield request.param, open_model(), open_model


def alike(one, other):
    same_label = Decision().answer(one).label == Decision().answer(other).label
    return same_label and one.probabilities == pytest.approx(other.probabilities, abs=1e-5)


def test_each_text_gets_one_choice_among_the_classes(adapter):
    _, model, _ = adapter
    answers = model.predict(TEXTS)
    assert isinstance(model, Classifier) and len(answers) == len(TEXTS)
    for answer in answers:
        assert set(answer.probabilities) == set(model.labels or ("neg", "pos"))
        assert all(type(value) is float and value >= 0 for value in answer.probabilities.values())
        assert sum(answer.probabilities.values()) == pytest.approx(1)
        assert answer.stated in (None, *answer.probabilities)
    assert not alike(answers[0], answers[1])


def test_an_answer_depends_on_neither_its_batch_nor_its_place(adapter):
    _, model, _ = adapter
    together = model.predict(TEXTS)
    assert all(map(alike, together, model.predict(TEXTS[::-1])[::-1]))
    assert all(map(alike, together, (model.predict([text])[0] for text in TEXTS)))
    assert model.retried == 0


def test_nothing_past_a_known_window_is_read(adapter):
    kind, model, _ = adapter
    assert model.tells_window == (kind in TELL_THEIR_WINDOW)
    assert model.window("bad") == (0, 3) and 0 < model.size("bad") < model.size(LONG)
    start, end = model.window(LONG)
    assert (end < len(LONG)) == model.tells_window and start == 0
    assert alike(*model.predict([LONG, LONG[:end] + LONG[end:].replace("good", "bad")]))


def test_the_hash_outlasts_queries_and_reopening(adapter):
    _, model, open_model = adapter
    again = open_model()
    before = again.fingerprint()
    again.predict(TEXTS)
    assert before == again.fingerprint() == model.fingerprint()
    assert re.fullmatch("[0-9a-f]{64}", before) if before else not model.hash_covers_weights
    assert model.name and model.revision is None
