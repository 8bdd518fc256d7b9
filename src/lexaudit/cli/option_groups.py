"""Sharing groups of options between commands."""

import inspect
from collections.abc import Callable
from typing import Any

Group = Callable[..., dict[str, Any]]
"""Declares options as its parameters, and gives them back as the API's keyword arguments."""


def with_options(*groups: Group) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add the groups' options to a command, which receives the result as `**options`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        declared = {group: inspect.signature(group).parameters for group in groups}

        def run(**values: Any) -> None:
            options: dict[str, Any] = {}
            for group, names in declared.items():
                options |= group(**{name: values.pop(name) for name in names})
            command(**values, **options)

        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for source in (inspect.signature(command).parameters, *declared.values())
            for parameter in source.values()
            if parameter.kind != parameter.VAR_KEYWORD
        ]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__doc__ = command.__doc__
        return run

    return decorate
