import os
from contextlib import closing

import pytest

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.models.errors import ModelError
from lexaudit.models.http.chat import FILTERED, ChatClient, ChatReply
from lexaudit.models.options import ModelOptions
from tests.models.loopback import completion, serve

ASKED = [{"role": "user", "content": "hello"}]


def complete(url, times=1, **settings):
    with closing(
        ChatClient(url + "/v1/chat/completions", "small", ModelOptions(retries=0))
    ) as client:
        return [client.complete(ASKED, **settings) for _ in range(times)][-1]


@pytest.mark.parametrize(
    "content",
    ["yes", " <think>no</think>\nyes", "no</think>yes", [{"type": "text", "text": "yes"}]],
)
def test_a_reply_is_its_content_without_the_thinking(content):
    with serve(lambda body: completion(content)) as (url, requests):
        assert complete(url, seed=1) == ChatReply("yes", None, "stop", (), 10, 2)
    assert requests[0].body == {"model": "small", "messages": ASKED, "stream": False, "seed": 1}


def test_a_setting_that_the_model_refuses_is_left_out_from_then_on():
    def reasoning_model(body):
        for name in ("max_tokens", "temperature", "logprobs", "top_logprobs"):
            if name in body:
                return 400, {}, {"error": {"message": f"Unsupported parameter: '{name}'"}}
        return completion("yes")

    with serve(reasoning_model) as (url, requests):
        complete(url, times=2, max_tokens=9, temperature=0, logprobs=True, top_logprobs=5)
    assert [one.body["messages"] for one in requests].count(ASKED) == 3
    assert requests[-1].body.keys() == {"model", "messages", "stream", "max_completion_tokens"}


@pytest.mark.parametrize("refused", ["temperature", "logprobs", "seed"])
@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "`{}` is deprecated for this model."),
        (400, "Invalid request."),
        (403, "You are not allowed to request that."),
        (404, "No endpoints found that can handle the requested parameters."),
        (422, "extra_forbidden"),
        (500, "Internal error"),
        (501, "Not implemented"),
        (200, "Paramètre inconnu"),
    ],
)
def test_a_setting_is_only_a_wish_whatever_the_words(refused, status, message):
    def reply(body):
        error = {"error": message.format(refused)}
        return (status, {}, error) if refused in body else completion("yes")

    wishes = {"temperature": 0, "logprobs": True, "seed": 1}
    with serve(reply) as (url, requests):
        assert complete(url, **wishes).content == "yes"
    assert wishes.keys() - requests[-1].body.keys() == {refused}


def test_a_refused_text_costs_no_setting():
    def reply(body):
        too_long = {"error": "The prompt and max_tokens exceed the context."}
        return (400, {}, too_long) if body["messages"] == ASKED else completion("yes")

    with serve(reply) as (url, _), closing(ChatClient(url, None, ModelOptions())) as client:
        with pytest.raises(ModelError, match="exceed the context"):
            client.complete(ASKED, max_tokens=9)
        assert not client.dropped


@pytest.mark.parametrize("scheme", ["socks5", "socks4", "socks", "http"])
def test_no_proxy_is_kept_whatever_the_proxy(monkeypatch, scheme):
    with serve(lambda body: completion("yes")) as (url, requests), serve(None) as (proxy, _):
        use_proxy(monkeypatch, proxy.replace("http", scheme), "127.0.0.1")
        assert complete(url).content == "yes"
    assert requests[0].path == "/v1/chat/completions"


def test_a_proxy_is_used_or_its_fault_is_named(monkeypatch):
    with serve(None) as (url, _), serve(lambda body: completion("yes")) as (proxy, requests):
        use_proxy(monkeypatch, proxy)
        assert complete(url).content == "yes" and requests[0].path.startswith(url)
        use_proxy(monkeypatch, proxy.replace("http", "socks5"))
        ChatClient(url, None, ModelOptions()).close()
        use_proxy(monkeypatch, proxy.replace("http://", "socks4://ann:hunter2@"))
        with pytest.raises(InputError, match="NO_PROXY") as refusal:
            complete(url)
    assert "hunter2" not in str(refusal.value)


def use_proxy(monkeypatch, proxy, except_for=""):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ALL_PROXY", proxy)
    monkeypatch.setenv("NO_PROXY", except_for)


def test_a_wait_in_milliseconds_is_kept():
    replies = iter([(429, {"retry-after-ms": "700000"}, {})])
    with serve(lambda body: next(replies)) as (url, _), pytest.raises(IncompleteError, match="700"):
        complete(url)


def test_errors_are_told_apart():
    with serve(lambda body: (400, {}, {"error": {"code": "content_filter"}})) as (url, _):
        assert complete(url).finish_reason == FILTERED
    with serve(lambda body: ["yes"]) as (url, _), pytest.raises(InputError, match="check the URL"):
        complete(url)
