"""Reading `--variation`: names of built-in variations, templates, and Python functions."""

import hashlib
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from lexaudit.core.errors import InputError

OwnVariation = str | Callable[[str], str | None]
"""A template, or a function that gives None or the same text for a row that it does not suit."""
Named = Mapping[str, OwnVariation | None]
"""By name, with None for a built-in one."""

TEXT = re.compile(r"\{\{\s*text\s*\}\}", re.IGNORECASE)
_EXAMPLE = "as in --variation 'footer={{text}} Sent from my phone'"


def parse_variations(given: Named | Sequence[OwnVariation]) -> Named:
    named: dict[str, OwnVariation | None] = {}
    for written, own in given.items() if isinstance(given, Mapping) else map(_entry, given):
        name = _checked_name(str(written).strip(), own is not None)
        if not (own is None or callable(own) or len(TEXT.findall(str(own))) == 1):
            raise InputError(f"The variation '{name}' must hold {{{{text}}}} once, {_EXAMPLE}.")
        if isinstance(own, str) and TEXT.fullmatch(own):
            raise InputError(f"The variation '{name}' changes nothing; add to it, {_EXAMPLE}.")
        if named.setdefault(name, own) != own:
            raise InputError(
                f"Two variations are called '{name}'; rename one. In Python, a dictionary such as "
                "{'shout': str.upper} gives a function its name."
            )
    return named


def stored_variations(named: Named) -> list[str]:
    """As on the command line. A function stands as a hash of its source."""
    return [
        name if own is None else f"{name}={own if isinstance(own, str) else _fingerprint(own)}"
        for name, own in named.items()
    ]


def _entry(given: OwnVariation) -> tuple[str, OwnVariation | None]:
    if callable(given):
        return getattr(given, "__name__", "").replace("<lambda>", "") or "custom", given
    name, has_template, template = str(given).partition("=")
    # A shell has no easy way to type a line break.
    return name, template.replace("\\n", "\n") if has_template else None


def _checked_name(name: str, is_own: bool) -> str:
    from lexaudit.lexicon.characters.disguises import DISGUISE_KINDS
    from lexaudit.lexicon.variations import VARIATIONS

    usual = re.sub(r"[\s_]+", "-", name.lower())
    if not is_own:
        if usual not in VARIATIONS:
            raise InputError(
                f"No variation is called '{name}'. Choose from {', '.join(VARIATIONS)}; or "
                f"write your own, {_EXAMPLE}."
            )
        return usual
    if not re.fullmatch(r"[\w-]{1,60}", name):
        raise InputError(f"Name the variation '{name}' with letters, digits and -, {_EXAMPLE}.")
    if usual in {*VARIATIONS, *DISGUISE_KINDS, "paraphrase", "padding", "length", "sentence"}:
        raise InputError(f"'{name}' names a built-in edit; call yours 'my-{name}' or the like.")
    return name


def _fingerprint(function: Callable[[str], str | None]) -> str:
    source = getattr(function, "__qualname__", type(function).__qualname__)
    with suppress(OSError, TypeError):
        source = inspect.getsource(function)
    return f"<function {hashlib.sha256(source.encode()).hexdigest()[:12]}>"
