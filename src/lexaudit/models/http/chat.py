"""One request to a /chat/completions URL, as OpenAI defined it and other servers copy it."""

import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from lexaudit.core.errors import InputError
from lexaudit.models.errors import ModelError
from lexaudit.models.http.address import Address
from lexaudit.models.http.connection import BadRequestError, Connection
from lexaudit.models.options import ModelOptions
from lexaudit.models.pace import Pace

FILTERED, CUT_OFF = "content_filter", "length"
_THINKING = re.compile(r"^.*</think>|<think>.*$", re.DOTALL)
_FILTER_CODE = re.compile(
    r'"code"\s*:\s*"(content_filter|content_policy_violation|invalid_prompt)"'
)


class Alternative(BaseModel):
    """A token that the model could have written, with its log-probability."""

    token: str
    logprob: float | None = None


class WrittenToken(Alternative):
    """A token of the reply, with the likeliest ones for its place."""

    top_logprobs: list[Alternative] | None = None


@dataclass(frozen=True)
class ChatReply:
    """What came back. None of its words has passed the censor."""

    content: str = ""
    """Without the model's thinking."""
    refusal: str | None = None
    finish_reason: str | None = None
    """FILTERED also stands for a prompt that a filter turned away."""
    tokens: Sequence[WrittenToken] = ()
    """Empty unless log-probabilities were asked for and given."""
    input_tokens: int = 0
    output_tokens: int = 0


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _LogProbabilities(BaseModel):
    content: list[WrittenToken] | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    logprobs: _LogProbabilities | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice]
    usage: _Usage | None = None


class ChatClient:
    """A chat endpoint. Threads may share it, and the caller closes it."""

    def __init__(
        self, url: str, model_name: str | None, options: ModelOptions, pace: Pace | None = None
    ) -> None:
        """`options` give the credentials, the rate limit, the timeout and the retries."""
        self.address = Address(url)
        self.name = self.address.name
        self._pace = pace or Pace(options.rate_limit)
        self._connection = Connection(self.address, options, self._pace)
        self.censor = self._connection.censor
        self._fixed = {"model": model_name} if model_name else {}
        self._lock = threading.Lock()
        self.dropped: frozenset[str] = frozenset()
        """The settings that the server refused, and is no longer sent."""

    def complete(self, messages: Sequence[Mapping[str, str]], **settings: Any) -> ChatReply:
        """Ask once. `settings` are wishes such as `temperature`: models differ in which they take.

        A ModelError is about this request alone; any other error is about the endpoint.
        """
        while True:
            sent = self._accepted(settings)
            body = {**self._fixed, "messages": list(messages), "stream": False, **sent}
            try:
                return self._read(self._connection.post(body, [messages[-1]["content"]]))
            except BadRequestError as error:
                if _FILTER_CODE.search(error.body):
                    return ChatReply(finish_reason=FILTERED)
                refused = {name for name in sent if _blames(error.body, name)}
                if not refused:
                    raise
                with self._lock:
                    self.dropped |= refused
                    self._pace.retried += 1

    def _accepted(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        dropped = set(self.dropped)
        if "logprobs" in dropped:
            dropped.add("top_logprobs")
        if "max_tokens" in dropped and "max_tokens" in settings:
            settings = {**settings, "max_completion_tokens": settings["max_tokens"]}
        return {name: value for name, value in settings.items() if name not in dropped}

    def _read(self, response: Any) -> ChatReply:
        try:
            completion = _Completion.model_validate(response)
        except ValidationError:
            if isinstance(response, dict) and response.get("error"):
                raise ModelError(self.censor.quote(str(response["error"]))[:200]) from None
            raise InputError(
                f"{self.name} did not answer with a chat completion; check the URL."
            ) from None
        if not completion.choices:
            raise ModelError("the response holds no choice")
        choice, usage = completion.choices[0], completion.usage or _Usage()
        content = choice.message.content or ""
        if not isinstance(content, str):
            content = "".join(part.text for part in content if part.type == "text")
        return ChatReply(
            _THINKING.sub("", content).strip(),
            choice.message.refusal,
            choice.finish_reason,
            (choice.logprobs and choice.logprobs.content) or (),
            usage.prompt_tokens or 0,
            usage.completion_tokens or 0,
        )

    def close(self) -> None:
        self._pace.close()
        self._connection.close()


def _blames(body: str, setting: str) -> bool:
    """Whether an error says that the setting is not taken, rather than only mention it."""
    unwelcome = r"un(supported|known|recognized|expected)|not (support|allowed|enabled|permitted)"
    return bool(re.search(rf"\b{setting}\b", body, re.I) and re.search(unwelcome, body, re.I))
