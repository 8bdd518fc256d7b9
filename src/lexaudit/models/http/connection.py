"""Posting JSON to one URL, politely: a rate limit, a deadline, and retries."""

import json
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx
import tenacity

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.progress import say
from lexaudit.core.version import __version__
from lexaudit.models.classifier import Input
from lexaudit.models.errors import ModelError, ServerError
from lexaudit.models.http.credentials import Credentials
from lexaudit.models.options import ModelOptions
from lexaudit.models.pace import Paced

_LARGEST_RESPONSE = 32 * 2**20
_LONGEST_WAIT = 600
_BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=30)
_ABOUT_THE_INPUT = (400, 413, 422, 424)


class _TransientError(Exception):
    def __init__(self, cause: str, status: int | None = None, delivered: bool = True) -> None:
        super().__init__(cause)
        self.status, self.delivered = status, delivered


class Connection(logging.Filter):
    def __init__(self, url: str, options: ModelOptions, pace: Paced) -> None:
        try:
            self.url = httpx.URL(url)
            if not self.url.host or (self.url.port or 0) > 65535:
                raise httpx.InvalidURL("no host")
        except httpx.InvalidURL:
            raise InputError("The model's URL is malformed; check its host and port.") from None
        self.name = str(self.url.copy_with(userinfo=b"", query=None, fragment=None))
        in_url = (self.url.password, self.url.username, *self.url.params.values())
        self._credentials = Credentials(options, *in_url)
        self._options, self._pace = options, pace
        self._client = httpx.Client(
            headers={
                "User-Agent": f"lexaudit/{__version__}",
                # A compressed response could unpack to far more than the size limit.
                "Accept-Encoding": "identity",
                **self._credentials.headers,
            },
            timeout=options.timeout,
            limits=httpx.Limits(max_connections=pace.concurrency),
        )
        logging.getLogger("httpx").addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        """httpx logs each whole URL."""
        record.msg, record.args = self._credentials.hide(record.getMessage()), ()
        return True

    def post(self, body: Any, inputs: Sequence[Input]) -> Any:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_TransientError),
            stop=tenacity.stop_after_attempt(self._options.retries + 1),
            wait=_BACKOFF,
            # Every thread holds back, as a busy server is busy for all of them.
            sleep=self._pace.hold,
            reraise=True,
        )
        delivered = False
        try:
            for attempt in retrying:
                self._pace.take_turn(inputs, again=delivered)
                with attempt:
                    try:
                        return self._post_once(body)
                    except _TransientError as error:
                        delivered = error.delivered
                        raise
        except _TransientError as error:
            if error.status == 500:
                raise ServerError(str(error)) from None
            raise IncompleteError(
                f"{self.name} gave no answer in {self._options.retries + 1} tries ({error}); "
                "check it, and run the same command to resume."
            ) from None

    def _post_once(self, body: Any) -> Any:
        deadline = time.monotonic() + self._options.timeout
        content = bytearray()
        try:
            with self._client.stream("POST", self.url, json=body) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("timed out")
                    if len(content) > _LARGEST_RESPONSE:
                        raise InputError(
                            f"{self.name} sent more than {_LARGEST_RESPONSE >> 20} MB in one "
                            "response; check that it is a classifier's URL."
                        )
        except httpx.RequestError as error:
            cause = f"{type(error).__name__}: {self._credentials.hide(str(error))}"
            unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            raise _TransientError(cause[:200], delivered=not unsent) from None
        text = content.decode(errors="replace")
        if not response.is_success:
            raise self._failure(response, text)
        try:
            # Short header values are left alone here, as one may be a label or part of a number.
            return json.loads(self._credentials.hide(text, shortest=12).removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            raise InputError(f"{self.name} did not answer in JSON; check the URL.") from None

    def _failure(self, response: httpx.Response, text: str) -> Exception:
        status = response.status_code
        cause = " ".join([f"status {status}", *self._credentials.hide(text).split()])[:200]
        if 300 <= status < 400:
            target = self._credentials.hide(response.headers.get("Location", "")).partition("?")[0]
            return InputError(
                f"{self.name} redirects to '{target[:200]}', and redirects are never followed; "
                "give that URL if you trust it."
            )
        if status in _ABOUT_THE_INPUT:
            return ModelError(cause)
        if status in (401, 403):
            return InputError(
                f"{self.name} refused access ({cause}); check --token-env or --header-env."
            )
        if status < 500 and status not in (408, 425, 429):
            return InputError(
                f"{self.name} refused the request ({cause}); check the URL and --api."
            )
        wait = _seconds(response.headers.get("Retry-After", ""))
        if wait > _LONGEST_WAIT:
            return IncompleteError(
                f"{self.name} asks for a pause of {wait:,.0f} seconds ({cause}); run the same "
                "command after that to resume."
            )
        if wait >= 5:
            say(f"{self.name} asks for a pause of {wait:.0f} seconds.")
        self._pace.hold(wait)
        return _TransientError(cause, status)

    def close(self) -> None:
        self._client.close()
        logging.getLogger("httpx").removeFilter(self)


def _seconds(retry_after: str) -> float:
    """Retry-After is a number of seconds, or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return max(0.0, mktime_tz(date) - time.time())
    return 0.0
