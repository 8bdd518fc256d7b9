"""An endpoint's headers, taken from the environment."""

import os
import re

from lexaudit.core.errors import InputError
from lexaudit.models.options import ModelOptions


def secret_headers(options: ModelOptions) -> dict[str, str]:
    headers = {}
    if options.token_env:
        headers["Authorization"] = f"Bearer {_variable(options.token_env, '--token-env')}"
    for entry in options.header_env:
        header, _, variable = entry.partition("=")
        if not re.fullmatch(r"[A-Za-z0-9_-]+", header) or not variable:
            raise InputError("--header-env takes HEADER=VARIABLE, as in X-Api-Key=MY_KEY.")
        headers[header] = _variable(variable, "--header-env")
    return headers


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
