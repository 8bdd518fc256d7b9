"""An endpoint's secrets: taken from the environment, and kept out of every message."""

import json
import os
import re
from urllib.parse import quote

from lexaudit.core.errors import InputError
from lexaudit.models.options import ModelOptions


class Credentials:
    def __init__(self, options: ModelOptions, *others: str) -> None:
        """`others` are further strings to hide, such as the values in a URL's query."""
        self.headers: dict[str, str] = {}
        if options.token_env:
            self.headers["Authorization"] = f"Bearer {_variable(options.token_env, '--token-env')}"
        for entry in options.header_env:
            header, _, variable = entry.partition("=")
            if not re.fullmatch(r"[A-Za-z0-9_-]+", header) or not variable:
                raise InputError("--header-env takes HEADER=VARIABLE, as in X-Api-Key=MY_KEY.")
            self.headers[header] = _variable(variable, "--header-env")
        # "Bearer abc" may be echoed as "abc", and either may come back escaped.
        secrets = {*others, *(value.split()[-1] for value in self.headers.values())}
        forms = {
            form
            for secret in filter(None, secrets)
            for escaped in [json.dumps(secret)[1:-1]]
            for form in (secret, escaped, escaped.replace("/", "\\/"), quote(secret, safe=""))
        }
        self._forms = sorted(forms, key=len, reverse=True)

    def hide(self, text: str, shortest: int = 4) -> str:
        for form in self._forms:
            if len(form) >= shortest:
                text = text.replace(form, "***")
        return text


def _variable(name: str, option: str) -> str:
    # The name is never repeated, in case the secret itself was typed in its place.
    value = os.environ.get(name, "").strip()
    if not value:
        raise InputError(
            f"The environment variable that {option} names is not set; export it, and give its "
            "name, not its value."
        )
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{name} holds a character that no HTTP header may have; set it again.")
    return value
