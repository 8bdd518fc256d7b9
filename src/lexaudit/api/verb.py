"""What makes a function of a verb's declared arguments."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from lexaudit.core.errors import InputError, require_extra
from lexaudit.core.options import Option

Arguments = ParamSpec("Arguments")
Call = TypeVar("Call")
Result = TypeVar("Result")

NEW_FOLDER = Option("DIR", "A new folder for the result.")


def verb(
    call: Callable[Arguments, Call],
) -> Callable[[Callable[[Call], Result]], Callable[Arguments, Result]]:
    """The function takes the fields of the dataclass `call`, for a type checker too."""

    def decorate(run: Callable[[Call], Result]) -> Callable[Arguments, Result]:
        @wraps(run)
        def public(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            if unknown := keywords.keys() - inspect.signature(call).parameters.keys():
                raise InputError(f"There is no option '{min(unknown)}'; see docs/commands.md.")
            try:
                return run(call(*arguments, **keywords))
            except ModuleNotFoundError as error:
                # The smaller extras are each checked where they are first needed.
                require_extra("models", (error.name or "").partition(".")[0] or "torch")
                raise

        vars(public)["__wrapped__"] = call
        return public

    return decorate
