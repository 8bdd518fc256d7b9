from contextlib import closing

import pytest

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.models.errors import ModelError
from lexaudit.models.http.chat import FILTERED, ChatClient, ChatReply
from lexaudit.models.options import ModelOptions
from tests.models.loopback import completion, serve

ASKED = [{"role": "user", "content": "hello"}]


def complete(url, times=1, **settings):
    with closing(ChatClient(url + "/v1/chat/completions", "small", ModelOptions())) as client:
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
    assert len(requests) == 5
    assert requests[-1].body.keys() == {"model", "messages", "stream", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("status", "message"),
    [(400, "Logprobs is not supported."), (403, "You are not allowed to request logprobs.")],
)
def test_log_probabilities_are_only_a_wish(status, message):
    def reply(body):
        return (status, {}, {"error": message}) if "logprobs" in body else completion("yes")

    with serve(reply) as (url, _):
        assert complete(url, logprobs=True, top_logprobs=5).content == "yes"


def test_a_wait_in_milliseconds_is_kept():
    replies = iter([(429, {"retry-after-ms": "700000"}, {})])
    with serve(lambda body: next(replies)) as (url, _), pytest.raises(IncompleteError, match="700"):
        complete(url)


def test_errors_are_told_apart():
    with serve(lambda body: (400, {}, {"error": {"code": "content_filter"}})) as (url, _):
        assert complete(url).finish_reason == FILTERED
    too_long = 400, {}, {"error": {"message": "The prompt and max_tokens exceed the context."}}
    with serve(lambda body: too_long) as (url, requests), pytest.raises(ModelError):
        complete(url, max_tokens=9)
    assert len(requests) == 1
    with serve(lambda body: ["yes"]) as (url, _), pytest.raises(InputError, match="check the URL"):
        complete(url)
