"""A command's arguments and options, derived from the dataclass that its verb takes."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import MISSING, Field, fields
from pathlib import Path
from typing import Annotated, Any

import typer

from lexaudit.cli.config import merged, read_config
from lexaudit.core.errors import InputError
from lexaudit.core.options import Declared, declared

Handler = Callable[..., None]


def command(
    app: typer.Typer,
    verb: Any,
    *more: type,
    without: Collection[type] = (),
    name: str = "",
    first: str = "",
) -> Callable[[Handler], None]:
    """Register a handler. It receives each group of `more`, and the verb's keywords.

    If `first` names options, `--help` shows only those, and `--help-all` every one.
    """
    left_out = {one.name for group in without for one in declared(group)}
    own = [
        (one, {field.name: field for field in fields(group)}[one.name])
        for group in (verb.__wrapped__, *more)
        for one in declared(group)
        if one.name not in left_out
    ]

    def use_config(context: typer.Context, path: Path | None) -> None:
        if path:
            context.default_map = read_config(path, [one for one, _ in own])

    def help_all(context: typer.Context, asked: bool) -> None:
        if asked:
            for parameter in context.command.params:
                vars(parameter).update(hidden=False, rich_help_panel=panels.get(parameter.name))
            typer.echo(context.get_help())
            raise typer.Exit

    def is_hidden(flag: str) -> bool:
        return bool(first) and flag not in first.split()

    panels: dict[str | None, str] = {
        one.name: one.panel for one, _ in own if not one.option.argument
    }
    text = f"Show all {len(panels) + 1} options, by topic."
    every = typer.Option(
        "--help-all", help=text, callback=help_all, is_eager=True, hidden=not first
    )
    text = "A TOML file of options. Those given here come first, class by class."
    config = typer.Option(
        "--config",
        metavar="FILE",
        help=text,
        callback=use_config,
        is_eager=True,
        hidden=is_hidden("--config"),
    )
    parameters = [
        *(
            _parameter(one, field, is_hidden(one.flag))
            for one, field in sorted(own, key=lambda both: _place(both[0], first.split()))
        ),
        _keyword("context", typer.Context, None),
        _keyword("config", Annotated[Path | None, config], None),
        _keyword("help_all", Annotated[bool, every], False),
    ]

    def register(handler: Handler) -> None:
        def run(context: typer.Context, config: object, help_all: bool, **values: Any) -> None:
            if context.args:
                # Typer would repeat them, and one may be a URL with its key.
                raise InputError("There are more arguments than this command takes; see --help.")
            given = {key: value for key, value in values.items() if value is not None}
            given = merged(given, context.default_map or {}, [one for one, _ in own])
            groups = [
                group(
                    **{
                        one.name: given.pop(one.name)
                        for one in declared(group)
                        if one.name in given
                    }
                )
                for group in more
            ]
            handler(*groups, **given)

        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {one.name: one.annotation for one in parameters}
        summary = (handler.__doc__ or verb.__doc__).partition("\n")[0]
        app.command(
            name or verb.__name__, help=summary, context_settings={"allow_extra_args": True}
        )(run)

    return register


def _place(one: Declared, first: list[str]) -> tuple[int, bool]:
    return first.index(one.flag) if one.flag in first else len(first), one.panel != "Options"


def _parameter(one: Declared, field: Field[Any], hidden: bool) -> inspect.Parameter:
    option = one.option
    required = field.default is MISSING and field.default_factory is MISSING
    shown: dict[str, Any] = {"metavar": "NAME" if option.choices else option.metavar}
    if option.argument:
        info = typer.Argument(help=option.help, **shown)
    else:
        choices = f" One of {', '.join(option.choices)}." * bool(option.choices)
        text = option.help + choices + " Repeats." * option.repeats
        info = typer.Option(one.flag, help=text, hidden=hidden, **shown)
    kind: Any = list[str] if option.repeats else one.kind
    default = inspect.Parameter.empty if required else None if option.repeats else field.default
    return _keyword(one.name, Annotated[kind | None, info], default)


def _keyword(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, annotation=annotation, default=default)
