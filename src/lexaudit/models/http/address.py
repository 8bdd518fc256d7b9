"""An endpoint's URL, parted into what may be shown and what may be secret."""

import hmac
import re
import secrets
from contextlib import suppress
from urllib.parse import unquote

import httpx

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.output import cache_folder, write_whole
from lexaudit.models.http.censor import is_word

_CREDENTIAL = re.compile(
    r"(x-)?(api|access|auth|subscription)?[-_]?(key|token)|password|secret|sig(nature)?", re.I
)
_API_SEGMENT = re.compile(
    r"|v\d{1,2}((alpha|beta)\d?)?|api|openai|chat|completions|deployments|models|versions|infer"
    r"|inference|predict|invocations|moderations|classify|endpoints|serving-endpoints"
)
# Two common words and five other characters are too few to be a key.
_MOST_WORDS, _MOST_OTHER_CHARACTERS = 2, 5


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
        self.path, segments = path, path.split("/")
        shown = [
            one if _is_harmless(one) and not _CREDENTIAL.fullmatch(before) else "***"
            for before, one in zip(["", *segments], segments, strict=False)
        ]
        self.hidden_segments = [one for one in segments if one not in shown]
        self.name = (
            f"{url.scheme}://{url.netloc.decode()}{'/'.join(shown) * (url.raw_path != b'/')}"
        )
        self._query = [part for part in query.split("&") if part]
        self.secrets = [url.username, url.password, *map(_secret_of, self._query)]

    def digest(self) -> str | None:
        """What tells this URL from another of the same name. Keys in the query may be rotated.

        It is keyed by a number that stays on this machine, so no guess can be checked against it.
        """
        kept = [part for part in self._query if not _CREDENTIAL.fullmatch(part.partition("=")[0])]
        kept += self.hidden_segments
        if not kept:
            return None
        return hmac.digest(_machine_key().encode(), "&".join(kept).encode(), "sha256").hex()


def _is_harmless(segment: str) -> bool:
    """Whether a part of a path is known to be no key, as `v1`, `spam-filter` and `gpt-4o` are."""
    if _API_SEGMENT.fullmatch(segment):
        return True
    parts = re.split(r"[-_.:]", segment)
    words = sorted(filter(is_word, parts), key=len)[-_MOST_WORDS:]
    return sum(map(len, parts)) - sum(map(len, words)) <= _MOST_OTHER_CHARACTERS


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
