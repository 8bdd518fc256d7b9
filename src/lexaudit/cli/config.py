"""`--config FILE`: a command's options in TOML, under the names of its flags."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lexaudit.core.errors import InputError, first_line
from lexaudit.core.options import Declared


def read_config(path: Path, options: Sequence[Declared]) -> dict[str, Any]:
    """The values as the command line would give them, so that both are checked alike."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as TOML ({first_line(error)}); mend it.") from None
    known = {_key(name): one for one in options for name in (one.name, one.flag.partition("/")[0])}
    values: dict[str, Any] = {}
    for key, value in table.items():
        one = known.get(_key(key))
        if one is None or one.name in values:
            fault = "is given twice" if one else "is no option of this command"
            raise InputError(f"'{key}' in {path} {fault}; see --help.")
        if isinstance(value, dict):
            value = [f"{name}={entry}" for name, entry in value.items()]
        entries = list(map(str, value if isinstance(value, list) else [value]))
        values[one.name] = entries if one.option.repeats else ",".join(entries)
    return values


def _key(name: str) -> str:
    return name.lstrip("-").replace("-", "_").lower()
