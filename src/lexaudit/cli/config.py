"""`--config FILE`: a command's options in TOML, under the names of its flags."""

import tomllib
from collections.abc import Mapping, Sequence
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
    known = {_key(name): one for one in options for name in (one.name, *one.flag.split("/"))}
    opposites = {_key(flag) for one in options for flag in one.flag.split("/")[1:]}
    values: dict[str, Any] = {}
    for key, value in table.items():
        one = known.get(_key(key))
        if one is None or one.name in values:
            fault = "is given twice" if one else "is no option of this command"
            raise InputError(f"'{key}' in {path} {fault}; see --help.")
        if _key(key) in opposites:
            if not isinstance(value, bool):
                raise InputError(f"'{key}' in {path} takes true or false, with no quotes.")
            value = not value
        if isinstance(value, dict):
            value = [f"{name}={entry}" for name, entry in value.items()]
        entries = list(map(str, value if isinstance(value, list) else [value]))
        values[one.name] = entries if one.option.repeats else ",".join(entries)
    return values


def merged(
    given: Mapping[str, Any], from_file: Mapping[str, Any], options: Sequence[Declared]
) -> dict[str, Any]:
    """The command line replaces a value of the file, but a value by class for that class alone."""
    values = dict(given)
    for one in options:
        if one.option.parse and one.option.repeats and one.name in from_file.keys() & given.keys():
            earlier, later = (one.checked(side[one.name]) for side in (from_file, given))
            if isinstance(later, Mapping):
                replaced = set(map(str.casefold, later))
                kept = {
                    key: value for key, value in earlier.items() if key.casefold() not in replaced
                }
                values[one.name] = kept | dict(later)
    return values


def _key(name: str) -> str:
    return name.lstrip("-").replace("-", "_").lower()
