"""No password, token or query value reaches the terminal or a file, in any encoding."""

import base64
import json
import logging
from contextlib import closing
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.errors import InputError, LexauditError
from lexaudit.models.http.address import Address
from lexaudit.models.http.censor import Censor
from lexaudit.models.load import ModelOptions, load_classifier
from tests.models.loopback import hugging_face, serve

PASSWORD, BARE, VALUE, COOKIE = (
    "hunter2pw",
    "Zq81xBare",
    "k3y/va lue+Q7",
    "id=purple walrus; b=mango",
)
SECRETS = [PASSWORD, f"ann:{PASSWORD}", BARE, VALUE, "k3y", "purple", "walrus", "mango"]
ENCODINGS = [
    str,
    str.upper,
    quote_plus,
    lambda text: quote(quote(text, safe=""), safe=""),
    lambda text: "".join(f"%{byte:02x}" for byte in text.encode()),
    lambda text: "".join(f"&#{ord(char)};" for char in text),
    lambda text: "".join(f"\\u{ord(char):04x}" for char in text),
    lambda text: base64.b64encode(text.encode()).decode(),
    lambda text: text.encode().hex(),
    lambda text: text.encode().hex(" "),
    lambda text: str(list(text.encode())),
    " ".join,
]


def assert_no_secret(text):
    assert [form for code in ENCODINGS for form in map(code, SECRETS) if form in text] == []


def with_secrets(url):
    return url.replace("//", f"//ann:{PASSWORD}@") + f"/m?{BARE}&v={quote(VALUE)}"


def echo(request):
    return f"{request.headers['Authorization']} {request.headers.get('Cookie')} {request.path}"


@pytest.fixture(autouse=True)
def cookie(monkeypatch):
    monkeypatch.setenv("MODEL_COOKIE", COOKIE)


@given(st.text(st.characters(min_codepoint=33, max_codepoint=126), min_size=8, max_size=40))
def test_no_encoding_of_a_secret_passes(secret):
    for code in ENCODINGS:
        for said in (f"bad request {code(secret)} here", json.dumps({"error": code(secret)})):
            shown = Censor([secret]).quote(said)
            assert code(secret) not in shown or not any(map(str.isalnum, code(secret)))


@pytest.mark.parametrize(
    "said",
    [
        "batch size 64 > maximum allowed batch size 32",
        "Input validation error: `inputs` must have less than 512 tokens. Given: 1203",
        "ValueError: max_length is not set",
    ],
)
def test_a_plain_error_stays_whole(said):
    assert Censor(SECRETS).quote(said) == said


@pytest.mark.parametrize(
    "label", ["LABEL_0", "5 stars", "Sci/Tech", "NotHateful", "négatif", "正面"]
)
def test_usual_labels_are_no_secrets(label):
    assert Censor(SECRETS).is_name(label)


@pytest.mark.parametrize("code", ENCODINGS)
@pytest.mark.parametrize("where", ["error", "key", "label", "unknown label", "redirect"])
def test_whatever_a_server_sends_back(code, where, caplog):
    def respond(body):
        said = " ".join(map(code, [*SECRETS, echo(requests[-1])]))
        return {
            "error": (403, {"X-Said": said}, {"error": said}),
            "key": {said: 1},
            "label": [code(PASSWORD)],
            "unknown label": [said],
            "redirect": (302, {"Location": f"/login/{quote(code(PASSWORD))}?to={BARE}"}, ""),
        }[where]

    caplog.set_level(logging.DEBUG)
    labels = ("neg", "pos") if where == "unknown label" else None
    options = ModelOptions(header_env=["Cookie=MODEL_COOKIE"], labels=labels)
    with (
        serve(respond) as (url, requests),
        closing(load_classifier(with_secrets(url), options)) as model,
        pytest.raises(LexauditError) as refusal,
    ):
        model.predict(["a"])
    assert_no_secret(f"{refusal.value} {caplog.text}")


@pytest.mark.parametrize("command", ["audit", "attack", "compare"])
def test_an_error_that_repeats_the_request_reaches_no_output(cli, command, tmp_path, toy_teacher):
    def respond(body):
        said = " ".join(code(echo(requests[-1])) for code in ENCODINGS)
        refused = any("odd" in text for text in body["inputs"])
        return (400, {}, {"error": f"too long: {said}"}) if refused else hugging_face(body)

    data, out = tmp_path / "rows.csv", tmp_path / "out"
    data.write_text("text,label\ngood film,pos\nbad film,neg\nodd film,neg\n")
    with serve(respond) as (url, requests):
        quick = ["--method", "word-score", "--teacher", toy_teacher, "--meaning-model", "none"]
        cookie = ["--header-env", "Cookie=MODEL_COOKIE"]
        more = [with_secrets(url)] if command == "compare" else quick + cookie
        options = ["--data", data, "--out", out]
        run = cli(command, with_secrets(url), *more, *options)
    files = [file.read_text() for file in out.rglob("*") if file.is_file()]
    told = " ".join([run.stdout, run.stderr, *files])
    assert run.returncode == 3 and "too long" in told
    assert_no_secret(told)


@pytest.mark.parametrize(
    "typed",
    [
        f"htp://ann:{PASSWORD}@127.0.0.1/m?key={BARE}",
        f"http:/127.0.0.1/m?{BARE}",
        f" http://127.0.0.1/m?key={BARE}",
        f"127.0.0.1:8000/m?key={BARE}",
        f"127.0.0.1/m&key={BARE}",
        f"127.0.0.1/m?mail=a@{BARE}",
        f"ann:{PASSWORD}@localhost",
        f"{BARE}@127.0.0.1/m",
        f"htp://127.0.0.1/{BARE}/v1",
        f"127.0.0.1:8000/{BARE}/v1",
        f"localhost/{BARE}/v1/chat/completions",
        f"http://ann:{PASSWORD}@127.0.0.1:80a/m?key={BARE}",
        f"http://127.0.0.1:99999/m?key={BARE}",
        f"http://localhost:1/{PASSWORD}@127.0.0.1/m",
        f"http://localhost:1#{PASSWORD}@127.0.0.1/m",
    ],
)
@pytest.mark.parametrize("command", ["audit", "attack", "compare", "harden", "scan"])
def test_a_mistyped_url_is_not_printed_with_its_key(cli, command, typed, tmp_path):
    (tmp_path / "rows.txt").write_text("good film\n")
    options = ["--data", tmp_path / "rows.txt", "--out", tmp_path / "out"]
    run = cli(command, *[typed] * (1 + (command == "compare")), *options * (command != "scan"))
    assert run.returncode == 2 and "Usage" not in run.stderr
    assert_no_secret(run.stdout + run.stderr)


def test_a_query_typed_without_its_question_mark_is_not_in_the_name():
    with closing(load_classifier(f"http://127.0.0.1:1/m&key={BARE}")) as model:
        assert model.name == "http://127.0.0.1:1/m"


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("/v2/models/spam-filter/infer", None),
        ("/openai/deployments/gpt-4o-mini/predict", None),
        ("/v1beta/", None),
        (f"/{BARE}/v1/predict", "/***/v1/predict"),
        ("/bot123456:ABC-DEF/predict", "/***/predict"),
        ("/0f8fad5b-d9cb-469f-a165-70867728950e", "/***"),
        ("/purple-walrus-mango-table/predict", "/***/predict"),
        ("/key/mango/predict", "/key/***/predict"),
    ],
)
def test_only_the_harmless_parts_of_a_path_are_shown(path, shown):
    assert Address(f"http://127.0.0.1:1{path}").name == f"http://127.0.0.1:1{shown or path}"


def test_a_hidden_model_name_keeps_its_shape_its_labels_and_its_own_hash():
    def reply(body):
        return [[{"label": "phishing", "score": 0.9}]]

    with serve(reply) as (url, _):
        models = [load_classifier(f"{url}/distilbert-phishing-{n}/predict") for n in (1, 2)]
        assert models[0].predict(["a"])[0].probabilities == {"phishing": 0.9}
    assert models[0].name == models[1].name
    assert models[0].fingerprint() != models[1].fingerprint()
    for model in models:
        model.close()


def test_no_key_of_a_path_or_a_mistaken_option_reaches_a_report(cli, tmp_path):
    def respond(body):
        refused = any("odd" in text for text in body["inputs"])
        return (400, {}, {"error": f"no {requests[-1].path}"}) if refused else hugging_face(body)

    data, out = tmp_path / "rows.csv", tmp_path / "out"
    data.write_text("text,label\ngood film,pos\nbad film,neg\nodd film,neg\n")
    (tmp_path / "m.py").write_text(
        "def f(texts): return ['pos' if 'good' in t else 'neg' for t in texts]"
    )
    mistaken = ["--token-env", BARE, "--header-env", f"X-Key={PASSWORD}", "--llm-token-env", BARE]
    usual = ["--data", data, "--method", "characters", "--budget", "2", "--format", "json"]
    with serve(respond) as (url, requests):
        runs = [
            cli("attack", f"{url}/{BARE}/m", *usual, "--out", out / "url"),
            cli("attack", f"{tmp_path}/m.py:f", *usual, *mistaken, "--out", out / "function"),
        ]
    assert len([*out.glob("*/report.json")]) == 2
    files = [file.read_text() for file in out.rglob("*") if file.is_file()]
    assert_no_secret(" ".join(files + [run.stdout + run.stderr for run in runs]))


def test_the_hash_tells_queries_apart_but_confirms_no_guess(monkeypatch, tmp_path):
    def hashed(query, machine="here"):
        monkeypatch.setenv("LEXAUDIT_CACHE", str(tmp_path / machine))
        with closing(load_classifier(f"http://127.0.0.1:1/m{query}")) as model:
            return model.fingerprint()

    assert len({hashed(query) for query in ("", "?model=a", "?model=b", "?1234")}) == 4
    assert hashed("?model=a&api_key=old") == hashed("?model=a&api_key=new")
    assert hashed("?1234") != hashed("?1234", "elsewhere")
    assert hashed("") == hashed("", "elsewhere")


def test_a_redirect_to_the_same_path_is_named():
    with (
        serve(lambda body: (308, {"Location": f"{url}/m/?{BARE}"}, "")) as (url, _),
        closing(load_classifier(with_secrets(url))) as model,
        pytest.raises(InputError, match=f"redirects to '{url}/m/',"),
    ):
        model.predict(["a"])
