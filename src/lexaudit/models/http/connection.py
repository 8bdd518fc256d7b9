"""Posting JSON to one URL, politely: a rate limit, a deadline, and retries."""

import json
import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx
import tenacity

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.progress import say
from lexaudit.core.version import __version__
from lexaudit.models.classifier import Input
from lexaudit.models.errors import ModelError, ServerError
from lexaudit.models.http.address import Address
from lexaudit.models.http.censor import Censor
from lexaudit.models.http.credentials import secret_headers
from lexaudit.models.options import ModelOptions
from lexaudit.models.pace import Pace

_LARGEST_RESPONSE = 32 * 2**20
_LONGEST_WAIT = 600
_BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=30)
_ABOUT_THE_INPUT = (400, 413, 422, 424)
_LOGGERS = ("httpx", "httpcore.http11")


class _TransientError(Exception):
    def __init__(self, cause: str, status: int | None = None, delivered: bool = True) -> None:
        super().__init__(cause)
        self.status, self.delivered = status, delivered


class BadRequestError(ModelError):
    """A status that blames the request."""

    body = ""
    """The response, uncensored: to be searched, never shown."""


class RefusedError(InputError):
    """A status that blames the URL or the rights of the caller, or a setting that they rule out."""


class Connection(logging.Filter):
    """A client for one URL. Whatever it repeats of the server's words has passed `censor`."""

    def __init__(self, address: Address, options: ModelOptions, pace: Pace) -> None:
        self.url, self.name, headers = address.url, address.name, secret_headers(options)
        logins = [proxy.rpartition("@")[0].split("//")[-1] for proxy in getproxies().values()]
        # A template may hold a key too. Its words are no secret, but it calls for the censor.
        template = ["{}"] if options.request_template else []
        self.censor = Censor(
            [*address.secrets, *headers.values(), *logins, *template], address.hidden_segments
        )
        self._options, self._pace = options, pace
        self._client = httpx.Client(
            headers={
                "User-Agent": f"lexaudit/{__version__}",
                # A compressed response could unpack to far more than the size limit.
                "Accept-Encoding": "identity",
                **headers,
            },
            timeout=options.timeout,
            transport=_transport(self.url, pace.concurrency),
        )
        self._posting = threading.local()
        for logger in _LOGGERS:
            logging.getLogger(logger).addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        """Whether to log a record: not of our requests, as httpx logs whole URLs and headers."""
        return not getattr(self._posting, "now", False)

    def post(self, body: Any, inputs: Sequence[Input], again: bool = False) -> Any:
        """With `again`, the inputs count as retried from the first try."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_TransientError),
            stop=tenacity.stop_after_attempt(self._options.retries + 1),
            wait=_BACKOFF,
            # Every thread holds back, as a busy server is busy for all of them.
            sleep=self._pace.hold,
            reraise=True,
        )
        delivered = again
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
        self._posting.now = True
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
            cause = f"{type(error).__name__}: {self.censor.quote(str(error))}"
            unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            raise _TransientError(cause[:200], delivered=not unsent) from None
        finally:
            self._posting.now = False
        text = content.decode(errors="replace")
        if not response.is_success:
            raise self._failure(response, text)
        try:
            return json.loads(text.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            raise InputError(f"{self.name} did not answer in JSON; check the URL.") from None

    def _failure(self, response: httpx.Response, text: str) -> Exception:
        status = response.status_code
        cause = f"status {status} {self.censor.quote(text)}".strip()[:200]
        if 300 <= status < 400:
            target = self._shown(response.next_request.url) if response.next_request else ""
            return InputError(
                f"{self.name} redirects to '{target[:200]}', and redirects are never followed; "
                "give that URL if you trust it."
            )
        if status in _ABOUT_THE_INPUT:
            error = BadRequestError(cause)
            error.body = text
            return error
        if status in (401, 403):
            return (InputError if status == 401 else RefusedError)(
                f"{self.name} refused access ({cause}); check --token-env or --header-env."
            )
        if (status < 500 and status not in (408, 425, 429)) or status == 501:
            return RefusedError(
                f"{self.name} refused the request ({cause}); check the URL and --api."
            )
        wait = _seconds(response.headers.get("Retry-After-Ms", "")) / 1000
        wait = wait or _seconds(response.headers.get("Retry-After", ""))
        if wait > _LONGEST_WAIT:
            return IncompleteError(
                f"{self.name} asks for a pause of {wait:,.0f} seconds ({cause}); run the same "
                "command after that to resume."
            )
        if wait >= 5:
            say(f"{self.name} asks for a pause of {wait:.0f} seconds.")
        self._pace.hold(wait)
        return _TransientError(cause, status)

    def _shown(self, target: httpx.URL) -> str:
        host = target.netloc.decode()
        if host != self.url.netloc.decode() and not self.censor.is_name(host):
            host = "***"
        known = self.name.rstrip("/").endswith(target.path.rstrip("/"))
        path = target.path if known else "/".join(map(self.censor.quote, target.path.split("/")))
        return f"{self.censor.quote(target.scheme)}://{host}{path}"

    def close(self) -> None:
        self._client.close()
        for logger in _LOGGERS:
            logging.getLogger(logger).removeFilter(self)


def _transport(url: httpx.URL, connections: int) -> httpx.HTTPTransport:
    """Through the proxy that the environment names for this URL. httpx would set up every one."""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if proxy and (proxy_bypass(url.host) or proxy_bypass(url.netloc.decode())):
        proxy = None
    try:
        return httpx.HTTPTransport(
            proxy=proxy if not proxy or "://" in proxy else f"http://{proxy}",
            limits=httpx.Limits(max_connections=connections),
        )
    except (ValueError, httpx.InvalidURL):
        raise InputError(
            f"The proxy in {url.scheme.upper()}_PROXY or ALL_PROXY cannot be used; give it as "
            f"http://HOST:PORT or socks5://HOST:PORT, or add {url.host} to NO_PROXY."
        ) from None


def _seconds(retry_after: str) -> float:
    """The wait that Retry-After asks for, as a number of seconds or as a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return max(0.0, mktime_tz(date) - time.time())
    return 0.0
