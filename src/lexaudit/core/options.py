"""Options, each declared once: the Python API checks them, and the command line shows them."""

import json
import math
import operator
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from numbers import Integral, Real
from typing import Annotated, Any, ClassVar, TypeVar, get_args, get_origin

from lexaudit.core.errors import InputError

StrPath = str | os.PathLike[str]
Group = TypeVar("Group", bound="Options")
EVERY_LABEL = ""

_KINDS = {
    bool: (bool, "True or False"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
}
_BOUNDS = (
    ("least", operator.ge, "{} or more"),
    ("above", operator.gt, "more than {}"),
    ("most", operator.le, "at most {}"),
    ("below", operator.lt, "less than {}"),
)


@dataclass(frozen=True)
class Option:
    """The annotation that puts a field on the command line, and says what it may hold."""

    metavar: str | None
    help: str
    flag: str | None = None
    """By default the field's name, with hyphens."""
    argument: bool = False
    repeats: bool = False
    """The value becomes a tuple, unless it is a mapping."""
    choices: Collection[str] = ()
    least: float | None = None
    above: float | None = None
    most: float | None = None
    below: float | None = None
    parse: Callable[[Any], Any] | None = None
    """From any accepted form to the one that is kept, which it must accept too."""
    shapes_results: bool = True
    """If not, a run may be resumed with another value."""
    names_file: bool = False
    """A resumed run must find the same content there."""
    stored: Callable[[Any], Any] | None = None
    """For a value that may hold a secret: what is written down in its place."""


@dataclass(frozen=True)
class Declared:
    """A field that has an `Option`."""

    name: str
    option: Option
    kind: type
    """What one value on the command line is read as: bool, int, float or str."""
    panel: str

    @property
    def flag(self) -> str:
        return self.option.flag or "--" + self.name.replace("_", "-")

    def checked(self, value: Any) -> Any:
        if self.option.repeats and not isinstance(value, Mapping):
            one = isinstance(value, str | os.PathLike | Real) or callable(value)
            value = tuple(map(self._checked_one, [value] if one else value))
        else:
            value = self._checked_one(value)
        return self.option.parse(value) if self.option.parse else value

    def _checked_one(self, value: Any) -> Any:
        option = self.option
        if option.choices:
            if str(value).lower() not in option.choices:
                raise InputError(
                    f"{self.flag} is '{value}'; choose from {', '.join(option.choices)}."
                )
            return str(value).lower()
        if self.kind is str:
            return os.fspath(value) if isinstance(value, os.PathLike) else value
        kind, wanted = _KINDS[self.kind]
        bounds: list[Any] = [
            (getattr(option, name), holds, words) for name, holds, words in _BOUNDS
        ]
        bounds = [bound for bound in bounds if bound[0] is not None]
        if isinstance(value, kind) and math.isfinite(value := self.kind(value)):
            if all(holds(value, bound) for bound, holds, _ in bounds):
                return value
            wanted = " and ".join(words.format(bound) for bound, _, words in bounds)
        raise InputError(f"{self.flag} is {value!r}; give {wanted}.")


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options. Groups combine by inheritance, so each `__post_init__` calls on."""

    panel: ClassVar[str] = "Options"
    """The heading of this class's own options in `--help`."""

    def __post_init__(self) -> None:
        for one in declared(self.__class__):
            if (value := getattr(self, one.name)) is not None:
                object.__setattr__(self, one.name, one.checked(value))

    def as_json(self) -> dict[str, Any]:
        values = asdict(self)
        for one in declared(self.__class__):
            if one.option.stored and values[one.name] is not None:
                values[one.name] = one.option.stored(values[one.name])
        return dict(json.loads(json.dumps(values)))

    def only(self, group: type[Group]) -> Group:
        """One of the groups that this combines, without the others."""
        return group(**{one.name: getattr(self, one.name) for one in fields(group)})


def fractions_by_label(
    flag: str, wanted: str, given: Mapping[Any, Any] | Sequence[Any], ends: bool = True
) -> dict[str, float]:
    """From `[LABEL=]FRACTION` entries, with a bare one under EVERY_LABEL. `ends` admits 0 and 1."""
    entries = [f"{k}={v}" for k, v in given.items()] if isinstance(given, Mapping) else given
    fractions: dict[str, float] = {}
    for entry in entries:
        label, _, written = (part.strip() for part in str(entry).rpartition("="))
        try:
            value = float(written)
        except ValueError:
            value = math.nan
        fits = 0 <= value <= 1 if ends else 0 < value < 1
        if not fits or fractions.setdefault(label, value) != value:
            raise InputError(f"{flag} is '{entry}'; give {wanted}.")
    return fractions


def declared(group: type) -> list[Declared]:
    found: dict[str, Declared] = {}
    for owner in group.__mro__:
        for name, hint in vars(owner).get("__annotations__", {}).items():
            if get_origin(hint) is Annotated and name not in found:
                held, option = get_args(hint)
                first = (get_args(held) or (held,))[0]
                kind = first if first in (bool, int, float) and not option.repeats else str
                found[name] = Declared(name, option, kind, vars(owner).get("panel", Options.panel))
    return list(found.values())


@dataclass(frozen=True, kw_only=True)
class SeedOptions(Options):
    """The one seed of everything that a command draws."""

    seed: Annotated[int, Option("N", "The same seed gives the same results.", least=0)] = 0
