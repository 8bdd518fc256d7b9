"""JSON that remembers duplicate keys, which every loader drops in silence."""

import json
import re
from typing import Any

from lexaudit.tokenizer.limits import MAX_NESTING, MalformedError

_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class RepeatingObject(dict[str, Any]):
    """An object that gives a key twice. As a dict, the last value wins."""

    pairs: list[tuple[str, Any]]


def pairs_of(value: dict[str, Any]) -> list[tuple[str, Any]]:
    return value.pairs if isinstance(value, RepeatingObject) else list(value.items())


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    repeating = RepeatingObject(plain)
    repeating.pairs = pairs
    return repeating


def parse_object(data: bytes) -> dict[str, Any]:
    value = parse(data)
    if not isinstance(value, dict):
        raise MalformedError("it does not hold a JSON object")
    return value


def parse(data: bytes) -> Any:
    try:
        value = json.loads(data.decode("utf-8-sig"), object_pairs_hook=_object)
        if _SURROGATE.search(data):
            # Half a surrogate pair is valid to Python alone, and could not be printed.
            json.dumps(value, ensure_ascii=False).encode()
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        raise MalformedError(f"it is cut short or is not JSON ({error})") from None
    return value


def contested_keys(
    value: Any, skip: tuple[str, ...] = (), path: str = "", depth: int = 0
) -> list[str]:
    """The dotted paths of keys given twice with different values. Enforces the nesting limit."""
    if depth > MAX_NESTING:
        raise _too_deep()
    found: list[str] = []
    children = value.items() if isinstance(value, dict) else enumerate(value)
    for key, child in children:
        if isinstance(child, dict | list) and f"{path}{key}" not in skip:
            found += contested_keys(child, skip, f"{path}{key}.", depth + 1)
    if isinstance(value, RepeatingObject):
        found += dict.fromkeys(path + key for key, item in value.pairs if item != value[key])
    return found


def _too_deep() -> MalformedError:
    return MalformedError(f"it is nested deeper than the limit of {MAX_NESTING} levels")
