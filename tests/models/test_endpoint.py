import json
import logging
import socket
import threading
import time
from contextlib import closing
from email.utils import formatdate

import pytest
import tenacity

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.models.decision import Answer
from lexaudit.models.http import connection
from lexaudit.models.load import ModelOptions, load_classifier
from lexaudit.models.oracle import Budget, Failure, Oracle, Query
from tests.attack.toy import answers_of
from tests.models.loopback import hugging_face, positive, ranked, serve

TEXTS = ["a good one", 'a "poor" {{text}}\n']
ANSWERS = [Answer("pos", {"neg": 0.25, "pos": 0.75}), Answer("neg", {"neg": 0.75, "pos": 0.25})]
LABELS = ("neg", "pos")
SECRET = "s3cret/token+0123456789"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(connection, "_BACKOFF", tenacity.wait_fixed(0.001))


def predict(url, inputs=TEXTS, **options):
    with closing(load_classifier(url, ModelOptions(**options))) as model:
        return answers_of(model, inputs)


def ask(url, texts, batch_size=4, **options):
    with closing(load_classifier(url, ModelOptions(**options))) as model:
        oracle = Oracle(model, batch_size)
        return oracle.ask([Query(text, Budget(1), "") for text in texts]), oracle, model


def texts_in(requests):
    return sum(len(request.body["inputs"]) for request in requests)


def test_hugging_face_shape():
    with serve(hugging_face) as (url, requests):
        load_classifier(url).close()
        assert requests == []
        assert predict(url) == ANSWERS
    with serve(lambda body: ranked("good")) as (url, requests):
        assert predict(url, [("a", "b")]) == ANSWERS[:1]
    assert requests[0].body["inputs"] == [{"text": "a", "text_pair": "b"}]


def test_text_embeddings_inference_never_gets_two_texts_as_a_pair():
    with serve(lambda body: [ranked(one[0]) for one in body["inputs"]]) as (url, requests):
        assert predict(url + "/predict") == ANSWERS
        predict(url + "/predict", [("a", "b")])
    assert [request.body for request in requests] == [
        {"inputs": [[TEXTS[0]], [TEXTS[1]]], "truncate": True},
        {"inputs": [["a", "b"]], "truncate": True},
    ]


@pytest.mark.parametrize(
    "output",
    [
        {"datatype": "FP32", "shape": [2, 2], "data": [0.25, 0.75, 0.75, 0.25]},
        {"datatype": "FP32", "shape": [2, 2], "data": [[0.25, 0.75], [0.75, 0.25]]},
        {"datatype": "FP64", "shape": [2, 1], "data": [0.75, 0.25]},
        {"datatype": "BYTES", "shape": [2], "data": [json.dumps(ranked(text)) for text in TEXTS]},
    ],
)
def test_kserve_tensors(output):
    with serve(lambda body: {"outputs": [{"name": "out", **output}]}) as (url, _):
        assert predict(url + "/v2/models/m/infer", labels=LABELS) == ANSWERS


def test_a_template_for_batches_and_one_for_single_texts(tmp_path):
    template = tmp_path / "request.json"
    template.write_text('{"docs": "{{texts}}", "n": "{{count}}"}')
    with serve(lambda body: {"out": [{"p": positive(text)} for text in body["docs"]]}) as (
        url,
        seen,
    ):
        assert (
            predict(url, request_template=template, response_path="out[*].p", labels=LABELS)
            == ANSWERS
        )
    assert seen[0].body == {"docs": TEXTS, "n": 2}
    template.write_text('{"ask": [{"content": "Review: {{ text }}"}]}')
    with serve(lambda body: {"top": ranked(body["ask"][0]["content"])}) as (url, seen):
        assert predict(url, request_template=template, response_path="top") == ANSWERS
    assert seen[1].body == {"ask": [{"content": f"Review: {TEXTS[1]}"}]}


@pytest.mark.parametrize("template", ['{"a": {{texts}}}', '{"a": 1}', '["{{text}}", "{{key}}"]'])
def test_a_bad_template_is_refused_before_any_request(tmp_path, template):
    (tmp_path / "t.json").write_text(template)
    with serve(hugging_face) as (url, requests), pytest.raises(InputError, match="placeholder"):
        predict(url, request_template=tmp_path / "t.json")
    assert requests == []


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        ((200, {}, b"<html>"), InputError, "not answer in JSON"),
        ({"result": []}, InputError, "keys result.*--response-path"),
        (ranked("good"), InputError, "as one pair.*--api tei"),
        (["pos"], InputError, "1 answers for 2 texts"),
        ((401, {}, "no"), InputError, "--token-env"),
        ((404, {}, "no"), InputError, "status 404"),
        ((429, {"Retry-After": "86400"}, "quota"), IncompleteError, "86,400 seconds"),
    ],
)
def test_a_hopeless_answer_is_not_retried(reply, error, message):
    with serve(lambda body: reply) as (url, requests), pytest.raises(error, match=message):
        predict(url)
    assert len(requests) == 1


def test_an_endless_response_is_refused(monkeypatch):
    monkeypatch.setattr(connection, "_LARGEST_RESPONSE", 1000)
    with serve(lambda body: ["x" * 2000]) as (url, _), pytest.raises(InputError, match="more than"):
        predict(url)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured_and_the_repeat_is_counted(as_date):
    def respond(body):
        wait = formatdate(time.time() + 2, usegmt=True) if as_date else "1"
        return (429, {"Retry-After": wait}, "") if len(requests) == 1 else hugging_face(body)

    with serve(respond) as (url, requests):
        answers, oracle, model = ask(url, TEXTS)
    assert answers == ANSWERS
    assert requests[1].time - requests[0].time >= 0.99
    assert (model.retried, oracle.received) == (2, texts_in(requests))


def test_a_slow_answer_times_out_and_is_asked_again():
    def respond(body):
        time.sleep(2 if len(requests) == 1 else 0)
        return hugging_face(body)

    with serve(respond) as (url, requests):
        answers, _, model = ask(url, TEXTS, timeout=0.5)
    assert answers == ANSWERS
    assert model.retried == texts_in(requests) - 2 > 0


def test_a_dead_endpoint_ends_the_run_and_unsent_texts_are_not_counted():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        model = load_classifier(f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        with closing(model), pytest.raises(IncompleteError, match=r"6 tries.*resume"):
            answers_of(model, TEXTS)
    assert model.retried == 0


@pytest.mark.parametrize("status", [400, 413, 500])
@pytest.mark.parametrize("request_size", [1, 32])
def test_one_bad_text_costs_only_its_own_row(status, request_size):
    def respond(body):
        return (status, {}, "no") if "bad 7" in body["inputs"] else hugging_face(body)

    with serve(respond) as (url, requests):
        replies, oracle, _ = ask(url, [f"bad {n}" for n in range(10)], request_size=request_size)
    assert [n for n, reply in enumerate(replies) if isinstance(reply, Failure)] == [7]
    assert oracle.received == texts_in(requests)


@pytest.mark.parametrize("good_requests", [0, 1])
def test_an_endpoint_that_fails_on_everything_skips_no_rows(good_requests):
    def respond(body):
        return hugging_face(body) if len(requests) <= good_requests else (500, {}, "broken")

    with serve(respond) as (url, requests), pytest.raises(IncompleteError, match="every text"):
        ask(url, [f"text {n}" for n in range(6)], concurrency=1)


def test_an_endpoint_of_another_shape_is_told_apart_from_bad_rows():
    with (
        serve(lambda body: (422, {}, "field required")) as (url, _),
        pytest.raises(InputError, match=r"422.*tei shape.*--request-template"),
    ):
        ask(url + "/predict", [f"text {n}" for n in range(20)])


def test_concurrency_is_used_and_bounded():
    inside, most, together = [], [], threading.Barrier(3)

    def respond(body):
        inside.append(1)
        together.wait(20)
        most.append(len(inside))
        together.wait(20)
        inside.pop()
        return hugging_face(body)

    with serve(respond) as (url, _):
        ask(url, [f"text {n}" for n in range(9)], batch_size=1, concurrency=3)
    assert max(most) == 3


@pytest.mark.parametrize("ray", [None, "local"])
def test_the_rate_limit_holds_across_threads_and_retries(ray):
    def respond(body):
        return (503, {}, "") if len(requests) % 3 == 0 else hugging_face(body)

    with serve(respond) as (url, requests):
        start = time.monotonic()
        ask(url, [f"text {n}" for n in range(8)], batch_size=1, rate_limit=20, ray=ray)
    times = sorted(request.time for request in requests)
    assert len(times) > 8
    assert all(moment - start >= number / 20 for number, moment in enumerate(times))


def test_secrets_reach_the_endpoint_and_nothing_else(monkeypatch, caplog):
    monkeypatch.setenv("MODEL_TOKEN", SECRET + "\n")
    monkeypatch.setenv("MODEL_KEY", "another-secret")
    caplog.set_level(logging.DEBUG)
    options = ModelOptions(token_env="MODEL_TOKEN", header_env=["X-Key=MODEL_KEY"])
    echo = json.dumps([SECRET, "another-secret", "query-secret"]).replace("/", "\\/").encode()
    with serve(lambda body: (403, {}, echo)) as (url, requests):
        model = load_classifier(f"{url}/m?key=query-secret", options)
        with closing(model), pytest.raises(InputError) as refusal:
            answers_of(model, TEXTS)
    assert requests[0].headers["Authorization"] == f"Bearer {SECRET}"
    assert requests[0].headers["X-Key"] == "another-secret"
    assert requests[0].path == "/m?key=query-secret"
    told = f"{refusal.value} {model.name} {options} {caplog.text}"
    assert "secret" not in told and "s3cret" not in told


def test_a_secret_typed_in_place_of_its_variable_is_not_repeated():
    with serve(hugging_face) as (url, _), pytest.raises(InputError, match="not set") as refusal:
        predict(url, token_env=SECRET)
    assert SECRET not in str(refusal.value)


def test_a_redirect_is_never_followed(monkeypatch):
    monkeypatch.setenv("MODEL_TOKEN", SECRET)
    with (
        serve(hugging_face) as (elsewhere, arrived),
        serve(lambda body: (307, {"Location": elsewhere}, "")) as (url, _),
        pytest.raises(InputError, match="redirects to"),
    ):
        predict(url, token_env="MODEL_TOKEN")
    assert arrived == []


def tensors(**columns):
    kinds = {str: "BYTES", float: "FP64", int: "INT64", list: "FP32"}
    outputs = [
        {"name": name, "datatype": kinds[type(data[0])], "shape": [len(data)], "data": data}
        for name, data in columns.items()
    ]
    return lambda body: {"outputs": outputs}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"neg": [0.25, 0.75], "pos": [0.75, 0.25]}, ANSWERS),
        ({"pos": [0.75, 0.25], "label": ["pos", "neg"], "neg": [0.25, 0.75]}, ANSWERS),
        ({"id": [7, 8], "hidden": [[3.0, 4]] * 2, "probs": [[0.25, 0.75], [0.75, 0.25]]}, ANSWERS),
        (
            {"label": ["pos", "neg"], "score": [0.75, 0.75]},
            [Answer("pos", {"pos": 0.75}), Answer("neg", {"neg": 0.75})],
        ),
        (
            {"score": [0.75, 0.25], "prediction": [1, 0]},
            [Answer("pos", {"pos": 0.75}), Answer("neg", {})],
        ),
    ],
)
def test_kserve_with_a_tensor_for_each_column(columns, expected):
    with serve(tensors(**columns)) as (url, _):
        assert predict(url, api="kserve", labels=LABELS) == expected


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": ["x", "y"], "b": [0.75, 0.25]}, "several outputs"),
        ({"a": [[0.5, 0.5]] * 2, "b": [[0.5, 0.5]] * 2}, "several outputs"),
        ({"toxic": [0.9, 0.1], "insult": [0.8, 0.1]}, "independent"),
    ],
)
def test_kserve_columns_that_are_no_clear_answer(columns, message):
    with serve(tensors(**columns)) as (url, _), pytest.raises(InputError, match=message):
        predict(url, api="kserve")
