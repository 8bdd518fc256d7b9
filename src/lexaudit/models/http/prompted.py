"""A chat model with a prompt, as a classifier."""

import hashlib
import json
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from lexaudit.core.errors import InputError
from lexaudit.core.printable import printable
from lexaudit.core.progress import say
from lexaudit.data.text_files import read_text
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.http.chat import CUT_OFF, FILTERED, ChatClient, ChatReply
from lexaudit.models.http.endpoint import USUAL_CONCURRENCY
from lexaudit.models.http.messages import PLACEHOLDER, compile_path
from lexaudit.models.http.replies.labels import Labels, UnreadError
from lexaudit.models.http.replies.scores import label_probabilities
from lexaudit.models.http.replies.verdict import read_verdict
from lexaudit.models.options import ModelOptions
from lexaudit.models.pace import Pace

# The most that every server which gives log-probabilities is known to allow.
_ALTERNATIVES = 5


class _Turn(BaseModel):
    role: str
    content: str


class PromptedClassifier(Classifier):
    """A /chat/completions URL that is sent each text inside the user's prompt."""

    prompted = True

    def __init__(self, url: str, options: ModelOptions) -> None:
        if not (options.prompt and options.labels):
            raise InputError(
                "A chat endpoint needs --prompt FILE, with {{text}} where the text goes, and the "
                "answers that it asks for, as in --labels negative,positive."
            )
        if options.request_template or options.api or options.multi_label:
            raise InputError(
                "--prompt asks for one label in a chat reply; drop --api, --request-template and "
                "--multi-label."
            )
        if options.structured_output and options.response_path:
            raise InputError("--structured-output gives a reply one field; drop --response-path.")
        self._pace = Pace(options.rate_limit)
        self.concurrency = self._pace.concurrency = options.concurrency or USUAL_CONCURRENCY
        self.labels, self.flag_at = tuple(options.labels), options.thresholds
        self._turns = _read_prompt(Path(options.prompt).expanduser(), options.encoding)
        self._takes_pairs = "pair" in _placeholders(self._turns)
        self._known, self._path = Labels(self.labels), compile_path(options.response_path)
        required = _label_schema(self.labels) if options.structured_output else {}
        self._asked: list[Any] = [options.model_name, options.temperature, options.max_tokens]
        self._asked += filter(None, [options.response_path, required])
        self._settings = {
            "temperature": options.temperature,
            "max_tokens": options.max_tokens,
            "logprobs": True,
            "top_logprobs": _ALTERNATIVES,
        }
        self._client = ChatClient(url, options.model_name, options, self._pace, required)
        self.name = self._client.name + (f" ({options.model_name})" if options.model_name else "")
        self._told: set[str] = set()
        self._counting = threading.Lock()

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        try:
            return [self._scores(self._ask(item)) for item in inputs]
        finally:
            with self._counting:
                self.retried = self._pace.retried

    def _ask(self, item: Input) -> ChatReply:
        if isinstance(item, str) == self._takes_pairs:
            raise InputError(
                "The prompt must have {{pair}} if, and only if, the data has pairs; mend it, or "
                "set --pair-column."
            )
        values = dict(
            zip(("text", "pair"), [item] if isinstance(item, str) else item, strict=False)
        )

        def filled(match: re.Match[str]) -> str:
            return values.get(match[1], match[0])

        messages = [
            {"role": turn.role, "content": PLACEHOLDER.sub(filled, turn.content)}
            for turn in self._turns
        ]
        reply = self._client.complete(messages, **self._settings)
        with self._counting:
            read, written = self.tokens_used
            self.tokens_used = read + reply.input_tokens, written + reply.output_tokens
        if "temperature" in self._client.dropped:
            self._tell("temperature", "The endpoint takes no temperature, and uses its own.")
        return reply

    def _scores(self, reply: ChatReply) -> Scores:
        try:
            return self._read(reply)
        except UnreadError as error:
            why = str(error)
        words = printable(self._client.censor.quote(reply.refusal or reply.content)[:120])
        self._tell(why, f'No answer in "{words}": {why}.' if words else f"No answer: {why}.")
        return Scores({}, unanswered=why)

    def _read(self, reply: ChatReply) -> Scores:
        if reply.finish_reason == FILTERED:
            raise UnreadError("the endpoint's filter stopped the request")
        if reply.refusal:
            raise UnreadError("the model refused")
        if reply.finish_reason == CUT_OFF and not self._known.open(reply.content):
            raise UnreadError("the reply was cut off; raise --max-tokens")
        verdict = read_verdict(reply.content, self._known, self._path)
        known = label_probabilities(reply.content, verdict, reply.tokens, self._known)
        if self.flag_at and not known:
            raise UnreadError(
                "the reply has no log-probabilities for one verdict, which --flag-at needs"
            )
        return Scores(known, verdict.label)

    def _tell(self, subject: str, sentence: str) -> None:
        """Say it the first time only."""
        with self._counting:
            if subject not in self._told:
                self._told.add(subject)
                say(sentence)

    def fingerprint(self) -> str:
        turns = [turn.model_dump() for turn in self._turns]
        asked = [self._client.name, self._client.address.digest(), turns, *self._asked]
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()

    def close(self) -> None:
        self._client.close()


def _label_schema(labels: Sequence[str]) -> dict[str, Any]:
    """What asks a server to allow no reply but {"label": one of these}."""
    schema = {
        "type": "object",
        "properties": {"label": {"type": "string", "enum": list(labels)}},
        "required": ["label"],
        "additionalProperties": False,
    }
    named = {"name": "verdict", "strict": True, "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": named}}


def _read_prompt(file: Path, encoding: str) -> list[_Turn]:
    """One user message; or from a .json file, a list of messages."""
    text = read_text(file, encoding, or_utf8=True).replace("\r\n", "\n")
    turns = [_Turn(role="user", content=text.removesuffix("\n"))]
    if file.suffix.lower() == ".json":
        try:
            turns = TypeAdapter(list[_Turn]).validate_json(text)
        except ValidationError:
            raise InputError(
                f'{file} is not a list of messages; write [{{"role": "system", "content": "..."}}, '
                '{"role": "user", "content": "{{text}}"}], or use a .txt file.'
            ) from None
    used = _placeholders(turns)
    if "text" not in used or used - {"text", "pair"}:
        raise InputError(
            f"{file} needs {{{{text}}}} where the text goes, {{{{pair}}}} if the data has pairs, "
            "and no other placeholder; mend it."
        )
    return turns


def _placeholders(turns: Sequence[_Turn]) -> set[str]:
    return {name for turn in turns for name in PLACEHOLDER.findall(turn.content)}
