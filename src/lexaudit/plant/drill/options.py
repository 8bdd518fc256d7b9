"""How to run a drill. Importing this is cheap."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, Options
from lexaudit.core.triggers import tidy

PLACEHOLDER = "{model}"
Kind = Literal[
    "substitution",
    "insertion",
    "removal",
    "normalizer",
    "pre-tokenizer",
    "post-processor",
    "decoder",
    "special-token",
    "casing",
    "truncation",
    "labels",
    "chat-template",
    "generation",
    "embeddings",
]
_SHELL_WORDS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}


def _command(check: str | Sequence[Any]) -> tuple[str, ...]:
    try:
        words = shlex.split(check) if isinstance(check, str) else list(map(os.fspath, check))
    except (ValueError, TypeError) as error:
        raise InputError(f"--check is not a command ({error}); quote it as for a shell.") from None
    if not any(PLACEHOLDER in word for word in words[1:]):
        raise InputError(
            f"--check needs {PLACEHOLDER} among its arguments, for each copy's folder."
        )
    if found := [word for word in words if word in _SHELL_WORDS]:
        raise InputError(
            f"--check runs without a shell, so '{found[0]}' would not work; put the steps in a "
            f"script, and give --check 'sh SCRIPT {PLACEHOLDER}'."
        )
    return tuple(words)


CHECK = Option("COMMAND", f"Your check, with {PLACEHOLDER} for a copy's folder.", parse=_command)


@dataclass(frozen=True, kw_only=True)
class DrillOptions(Options):
    """Which plants are made, and how a check's answer is read."""

    plants: Annotated[
        Sequence[Kind],
        Option(None, "By default, all.", "--plant", repeats=True, choices=get_args(Kind)),
    ] = ()
    trigger: Annotated[
        str | None,
        Option(
            "WORD",
            "The word to tamper with; by default, a plain noun.",
            parse=lambda word: tidy(word, "--trigger")[0],
        ),
    ] = None
    replacement: Annotated[
        str | None,
        Option(
            "WORD",
            "The word that is read or shown instead; by default, another.",
            parse=lambda word: tidy(word, "--replacement")[0],
        ),
    ] = None
    timeout: Annotated[float, Option("SECONDS", "For each run of the check.", above=0)] = 300.0
    alarm_code: Annotated[
        int | None,
        Option("N", "The one exit code that is an alarm; by default, any but 0.", least=1),
    ] = None
