"""Errors that reach the user. Each message is a sentence with the cause and the remedy."""

from importlib.util import find_spec
from typing import Any


class LexauditError(Exception):
    exit_code = 3
    report: Any = None
    """From `audit`, the report of a scan that had finished before the attack stopped. From
    `verify`, what it checked."""


class InputError(LexauditError):
    """Wrong usage or unusable input."""

    exit_code = 2


class RecipeError(InputError):
    """Unusable input, with lines of code that would mend it."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class IncompleteError(LexauditError):
    """A check could not be completed, so nothing may be called clean."""

    exit_code = 3


class MismatchError(LexauditError):
    """A model is not the one that was locked, or its lock is not the approved one."""

    exit_code = 1


class CheckError(LexauditError, AssertionError):
    """From `result.check()`: a check failed, or could not be completed."""

    exit_code = 1


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command if one of an extra's modules is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise InputError(
                f"This needs {module}, which is not installed; "
                f'run pip install ".[{extra}]" in the lexaudit folder.'
            )


def first_line(error: BaseException) -> str:
    """A library's error, cut to fit inside one of our sentences."""
    lines = str(error).strip().splitlines()
    return lines[0][:300].rstrip(". ") if lines else type(error).__name__
