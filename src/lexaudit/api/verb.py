"""What makes a function of a verb's declared arguments."""

import gc
import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from lexaudit.core.errors import InputError, require_extra
from lexaudit.core.options import Option
from lexaudit.models.loaded import LoadedModel
from lexaudit.models.options import ModelOptions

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
                made = _make_call(call, arguments, keywords)
                with _collecting_seldom():
                    return _located(run(made), getattr(made, "out", None))
            except ModuleNotFoundError as error:
                # The smaller extras are each checked where they are first needed.
                require_extra("models", (error.name or "").partition(".")[0] or "torch")
                raise

        vars(public)["__wrapped__"] = call
        return public

    return decorate


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Importing PyTorch makes a million lasting objects, which the collector keeps rereading."""
    before = gc.get_threshold()
    # A threshold of 0 means that the caller has turned the collector off.
    gc.set_threshold(before[0] and max(before[0], 100_000))
    try:
        yield
    finally:
        gc.set_threshold(*before)


def _located(result: Result, out: Any) -> Result:
    """A result's commands and messages name the place where it was written."""
    if out is not None and getattr(result, "location", out) is None:
        cast("Any", result).remember_location(out)
    return result


def _make_call(call: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """A loaded model brings its options to a verb that runs it, and its files to any other."""
    if not issubclass(call, ModelOptions):
        return call(*map(_files, arguments), **{key: _files(one) for key, one in keywords.items()})
    made = call(*arguments, **keywords)
    model = getattr(made, "model", None)
    return model.fill_in(made) if isinstance(model, LoadedModel) else made


def _files(argument: Any) -> Any:
    if isinstance(argument, list | tuple) and any(isinstance(x, LoadedModel) for x in argument):
        return list(map(_files, argument))
    if not isinstance(argument, LoadedModel):
        return argument
    from lexaudit.models.load import has_files

    if not has_files(argument.given):
        raise InputError(
            f"{argument.adapter.name} was not loaded from files, which this verb reads; give a "
            "hub id or a folder."
        )
    return os.fspath(argument.given)
