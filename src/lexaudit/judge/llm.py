"""The chat endpoint given as `--llm`, behind the run log."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import NamedTuple

from lexaudit.core.attack_records import LlmUse
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.run_log import RunLog
from lexaudit.judge.options import JudgeOptions
from lexaudit.models.errors import ModelError, ServerError
from lexaudit.models.http.chat import CUT_OFF, FILTERED, ChatClient
from lexaudit.models.http.endpoint import USUAL_CONCURRENCY
from lexaudit.models.options import EndpointOptions, ModelOptions
from lexaudit.models.pace import Pace

# A reasoning model thinks within the same allowance.
_MOST_TOKENS = 2000


@dataclass(frozen=True)
class Prompt:
    """An instruction, worked examples, and the fields that it is about."""

    instruction: str
    examples: Sequence[tuple[Mapping[str, object], str]]
    fields: Mapping[str, object]
    temperature: float = 0.0
    seed: int = 0

    def messages(self) -> list[dict[str, str]]:
        """The fields go as JSON, in which no text can end its own quotation."""
        turns = [("system", self.instruction)]
        for fields, reply in self.examples:
            turns += [("user", json.dumps(fields, ensure_ascii=False)), ("assistant", reply)]
        turns.append(("user", json.dumps(self.fields, ensure_ascii=False)))
        return [{"role": role, "content": content} for role, content in turns]

    def key(self) -> str:
        return hashlib.blake2b(json.dumps(asdict(self)).encode(), digest_size=12).hexdigest()


class _Logged(NamedTuple):
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    failed: bool = False


_PROBE = Prompt("Reply with the word yes.", (), {})


class Llm:
    """Each prompt is sent once, and its reply is kept in the log."""

    def __init__(self, options: JudgeOptions, transport: EndpointOptions, log: RunLog) -> None:
        """It shares the audited endpoint's limits, and never its credentials."""
        own = ModelOptions(
            token_env=options.llm_token_env,
            header_env=options.llm_header_env,
            timeout=transport.timeout,
            retries=transport.retries,
        )
        pace = Pace(transport.rate_limit)
        pace.concurrency = transport.concurrency or USUAL_CONCURRENCY
        with _in_its_own_terms():
            self._client = ChatClient(str(options.llm), options.llm_model, own, pace)
        self.name, self._log = self._client.name, log
        self._pool = ThreadPoolExecutor(pace.concurrency)
        self._replies = {key: _Logged(*reply) for key, reply in log.entries("llm")}

    def require_working(self) -> None:
        """One request, with none of the user's texts."""
        if _PROBE.key() not in self._replies:
            self._keep(_PROBE.key(), self._probe())

    def replies(self, prompts: list[Prompt]) -> list[str]:
        """Empty for one that failed, was refused or was cut off."""
        keys = [prompt.key() for prompt in prompts]
        new = {key: one for key, one in zip(keys, prompts, strict=True) if key not in self._replies}
        flying = {self._pool.submit(self._ask, prompt): key for key, prompt in new.items()}
        failed = []
        for done in as_completed(flying):
            try:
                self._keep(flying[done], done.result())
            except ModelError:
                failed.append(flying[done])
        if failed:
            # Failures are logged only if it still works, or a resumed run would not ask again.
            self._probe()
            for key in failed:
                self._keep(key, _Logged("", failed=True))
        return [self._replies[key].text for key in keys]

    def use(self) -> LlmUse:
        replies = self._replies.values()
        return LlmUse(
            name=self.name,
            requests=len(replies),
            failed=sum(one.failed for one in replies),
            input_tokens=sum(one.input_tokens for one in replies),
            output_tokens=sum(one.output_tokens for one in replies),
        )

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._client.close()

    def _probe(self) -> _Logged:
        try:
            return self._ask(_PROBE)
        except ModelError as error:
            may_pass = self._replies or isinstance(error, ServerError)
            raise (IncompleteError if may_pass else InputError)(
                f"{self.name} fails on even a short prompt ({error}); check it and --llm-model, "
                "and run the same command again."
            ) from None

    def _ask(self, prompt: Prompt) -> _Logged:
        messages = prompt.messages()
        with _in_its_own_terms():
            reply = self._client.complete(
                messages, temperature=prompt.temperature, seed=prompt.seed, max_tokens=_MOST_TOKENS
            )
        # A server can send a secret back, and replies go into the log and the report.
        sent = " ".join(map(str, prompt.fields.values()))
        new = (run for run in re.findall("[!-~]+", reply.content) if run not in sent)
        usable = not reply.refusal and reply.finish_reason not in (CUT_OFF, FILTERED)
        usable = usable and all(map(self._client.censor.is_name, new))
        return _Logged(reply.content if usable else "", reply.input_tokens, reply.output_tokens)

    def _keep(self, key: str, reply: _Logged) -> None:
        self._log.append("llm", [key, reply])
        self._replies[key] = reply


@contextmanager
def _in_its_own_terms() -> Iterator[None]:
    """The client's errors name the options of the audited endpoint."""
    try:
        yield
    except InputError as error:
        message = re.sub("--(?=token-env|header-env)", "--llm-", str(error))
        raise InputError(message.replace("--api", "--llm-model")) from None
