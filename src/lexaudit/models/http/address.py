"""An endpoint's URL, parted into what may be shown and what may be secret."""

import hmac
import re
import secrets
from contextlib import suppress
from urllib.parse import unquote

import httpx

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.output import cache_folder, write_whole

_CREDENTIAL = re.compile(
    r"(x-)?(api|access|auth|subscription)?[-_]?(key|token)|password|secret|sig(nature)?", re.I
)


class Address:
    """A checked URL. Only `name` is safe to show."""

    def __init__(self, given: str, title: str = "The model's URL") -> None:
        try:
            self.url = url = httpx.URL(given)
            if not url.host or not 0 <= (url.port or 0) <= 65535:
                raise httpx.InvalidURL("no host")
        except (httpx.InvalidURL, UnicodeError):
            raise InputError(f"{title} is malformed; check its host and port.") from None
        # A bare / ? or # in a password ends the host early, and the rest would pass for a path.
        if re.match(r"\w+://[^/?#]*(?:[:@][^/?#]*/[^?#]*(?<!/)@|[?#].*@)", given):
            raise InputError(
                f"{title} has an @ after its host; in a password, write / as %2F, ? as %3F "
                "and # as %23, and elsewhere write @ as %40."
            )
        # A query whose ? was mistyped lies in the path.
        path, _, query = re.split(r"([?&;=]|$)", url.raw_path.decode(), maxsplit=1)
        self.name = f"{url.scheme}://{url.netloc.decode()}{path if url.raw_path != b'/' else ''}"
        self._query = [part for part in query.split("&") if part]
        self.secrets = [url.username, url.password, *map(_secret_of, self._query)]

    def query_digest(self) -> str | None:
        """What tells this query from another, keys apart, so that those can be rotated.

        It is keyed by a number that stays on this machine, so no guess can be checked against it.
        """
        kept = [part for part in self._query if not _CREDENTIAL.fullmatch(part.partition("=")[0])]
        if not kept:
            return None
        return hmac.digest(_machine_key().encode(), "&".join(kept).encode(), "sha256").hex()


def _secret_of(parameter: str) -> str:
    """A parameter's value, or all of a bare token, which may end in Base64's padding."""
    value = parameter.partition("=")[2]
    return unquote(value if value.strip("=") else parameter)


def _machine_key() -> str:
    """A random key, kept in the cache. With no cache it is new, and no two runs look alike."""
    key = secrets.token_hex(32)
    with suppress(OSError, IncompleteError):
        file = cache_folder() / "query-key"
        if not file.exists():
            write_whole(file, key)
            file.chmod(0o600)
        return file.read_text() or key
    return key
