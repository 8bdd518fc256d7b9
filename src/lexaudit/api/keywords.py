"""The flat keyword options that the verbs take."""

from dataclasses import fields
from os import PathLike, fspath
from typing import Any

from lexaudit.core.errors import InputError


def sort_options(options: dict[str, Any], *groups: type) -> list[dict[str, Any]]:
    """Deal flat keyword options out to the dataclasses that have such fields."""
    rest = {
        name: fspath(one) if isinstance(one, PathLike) else one for name, one in options.items()
    }
    dealt = [
        {one.name: rest.pop(one.name) for one in fields(group) if one.name in rest}
        for group in groups
    ]
    if rest:
        raise InputError(f"There is no option '{min(rest)}'; see docs/commands.md.")
    return dealt
