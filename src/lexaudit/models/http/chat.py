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
from lexaudit.models.http.connection import Connection, RefusedError
from lexaudit.models.http.replies.scores import WrittenToken
from lexaudit.models.http.replies.thinking import without_thinking
from lexaudit.models.options import ModelOptions
from lexaudit.models.pace import Pace

FILTERED, CUT_OFF = "content_filter", "length"
# Servers have their own words for why a reply ended, and some add details to OpenAI's.
_ENDINGS = {
    FILTERED: re.compile("filter|safety|prohibited|block|recitation|guardrail|refus|spii", re.I),
    CUT_OFF: re.compile("length|max_?(output_?)?tokens|abort|error", re.I),
}
_FILTER_CODE = re.compile(
    r'"code"\s*:\s*"(content_filter|content_policy_violation|invalid_prompt)"'
)
_SHORT_PROMPT = [{"role": "user", "content": "Reply with the word yes."}]

Messages = Sequence[Mapping[str, str]]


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
    message: _Message | None = None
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
        self,
        url: str,
        model_name: str | None,
        options: ModelOptions,
        pace: Pace | None = None,
        required: Mapping[str, Any] | None = None,
    ) -> None:
        """`options` give the credentials and the pace. Every request holds what is `required`."""
        self.address = Address(url)
        self.name = self.address.name
        self._pace = pace or Pace(options.rate_limit)
        self._connection = Connection(self.address, options, self._pace)
        self.censor = self._connection.censor
        self._fixed = ({"model": model_name} if model_name else {}) | dict(required or {})
        self._lock = threading.Lock()
        self._settled = False
        """Whether the server has answered, or the settings have been tried on it."""
        self.dropped: frozenset[str] = frozenset()
        """The settings that the server refused, and is no longer sent."""

    def complete(self, messages: Messages, **settings: Any) -> ChatReply:
        """Ask once. `settings` are wishes such as `temperature`: models differ in which they take.

        A ModelError is about this request alone; any other error is about the endpoint.
        """
        again = False
        while True:
            sent = _without(self.dropped, settings)
            try:
                reply = self._post(messages, sent, again)
            except (ModelError, RefusedError) as error:
                said = getattr(error, "body", "") or str(error)
                with self._lock:
                    suspected = not self._settled or any(name in said for name in sent)
                    # Another thread may have dropped a setting meanwhile.
                    if suspected and sent == _without(self.dropped, settings):
                        self._drop_refused(settings)
                    self._settled = True
                if sent == _without(self.dropped, settings):
                    raise
                again = True
            else:
                self._settled |= reply.finish_reason != FILTERED
                return reply

    def _drop_refused(self, settings: Mapping[str, Any]) -> None:
        """Add the settings to a short prompt one by one, as servers refuse them in any words."""
        taken: dict[str, Any] = {}
        if not settings or not self._takes(taken):
            return
        dropped = self.dropped
        while untried := [
            one for one in _without(dropped, settings).items() if one[0] not in taken
        ]:
            name, value = untried[0]
            if self._takes({**taken, name: value}):
                taken[name] = value
            else:
                dropped |= {name}
        self.dropped = dropped

    def _takes(self, settings: Mapping[str, Any]) -> bool:
        try:
            self._post(_SHORT_PROMPT, settings, again=True)
        except (ModelError, RefusedError):
            return False
        return True

    def _post(self, messages: Messages, settings: Mapping[str, Any], again: bool) -> ChatReply:
        body = {**self._fixed, "messages": list(messages), "stream": False, **settings}
        try:
            return self._read(self._connection.post(body, [messages[-1]["content"]], again))
        except ModelError as error:
            if _FILTER_CODE.search(getattr(error, "body", "")):
                return ChatReply(finish_reason=FILTERED)
            raise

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
        message, reason = choice.message or _Message(), choice.finish_reason
        content = message.content or ""
        if not isinstance(content, str):
            content = "".join(part.text for part in content if part.type == "text")
        return ChatReply(
            without_thinking(content),
            message.refusal,
            next((name for name, one in _ENDINGS.items() if one.search(reason or "")), reason),
            (choice.logprobs and choice.logprobs.content) or (),
            usage.prompt_tokens or 0,
            usage.completion_tokens or 0,
        )

    def close(self) -> None:
        self._pace.close()
        self._connection.close()


def _without(dropped: frozenset[str], settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that may be sent, with a newer name in place of a refused one."""
    if "logprobs" in dropped:
        dropped |= {"top_logprobs"}
    if "max_tokens" in dropped and "max_tokens" in settings:
        settings = {**settings, "max_completion_tokens": settings["max_tokens"]}
    return {name: value for name, value in settings.items() if name not in dropped}
