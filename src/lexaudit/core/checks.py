"""A result as a list of checks, from which its exit code, its verdict and JUnit all come."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import PrivateAttr, computed_field, model_validator

from lexaudit.core.errors import CheckError
from lexaudit.core.record import Record

Status = Literal["passed", "failed", "incomplete", "skipped"]


class Check(Record):
    """One thing that a command tested, and how it came out."""

    name: str
    """The same from run to run."""
    status: Status
    sentence: str = ""
    """Why it came out so."""
    details: tuple[str, ...] = ()


def exit_code_of(checks: Iterable[Check]) -> int:
    statuses = {check.status for check in checks}
    return 1 if "failed" in statuses else 3 if "incomplete" in statuses else 0


class Gate(Record):
    """The checks that a result was held to, as they are stored with it."""

    checks: tuple[Check, ...] = ()

    @classmethod
    def of(
        cls, name: str, failures: Iterable[str] = (), gaps: Iterable[str] = (), passed: str = ""
    ) -> Self:
        """One check, or two if it both failed and lacks evidence."""
        failed, lacking = " ".join(failures), " ".join(gaps)
        checks = [Check(name=name, status="failed", sentence=failed)] if failed else []
        if lacking:
            own = f"{name}: evidence" if failed else name
            checks.append(Check(name=own, status="incomplete", sentence=lacking))
        return cls(checks=tuple(checks) or (Check(name=name, status="passed", sentence=passed),))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def failures(self) -> tuple[str, ...]:
        return tuple(one.sentence for one in self.checks if one.status == "failed")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def gaps(self) -> tuple[str, ...]:
        """The evidence that a pass would need, and the run lacks."""
        return tuple(one.sentence for one in self.checks if one.status == "incomplete")

    @model_validator(mode="before")
    @classmethod
    def _from_stored(cls, fields: Any) -> Any:
        """Formats before 0.4.0 stored the sentences alone."""
        if not isinstance(fields, dict):
            return fields
        if "checks" in fields:
            return {"checks": fields["checks"]}
        checks = [
            {"name": f"{name} {number}", "status": status, "sentence": sentence}
            for key, name, status in (
                ("failures", "limit", "failed"),
                ("gaps", "gap", "incomplete"),
            )
            for number, sentence in enumerate(fields.get(key, ()), 1)
        ]
        return {"checks": checks}


@dataclass(frozen=True)
class _Location:
    """It takes no part in comparisons, so that a result equals its copy in another folder."""

    path: Path | None = field(default=None, compare=False)


class Result(Record):
    """What a command gives back. It is true if no check failed or was left incomplete."""

    _location: _Location = PrivateAttr(_Location())

    @property
    def checks(self) -> Sequence[Check]:
        """None for a command that makes something and tests nothing."""
        return ()

    @property
    def exit_code(self) -> int:
        """0 if nothing failed, 1 if a check failed, and 3 if one could not be completed."""
        return exit_code_of(self.checks)

    @property
    def could_fail(self) -> bool:
        """False for a result that only measures, such as an attack with no limit."""
        return any(one.status != "skipped" for one in self.checks)

    @property
    def location(self) -> Path | None:
        """The folder or file that it was last written to or read from."""
        return self._location.path

    def remember_location(self, path: str | os.PathLike[str] | None) -> Self:
        self._location = _Location(None if path is None else Path(path).expanduser())
        return self

    def check(self) -> None:
        """Raise `CheckError`, with the verdict and a few examples, unless the exit code is 0."""
        __tracebackhide__ = True  # pytest then points at the user's line.
        if self.exit_code:
            raise CheckError(_presenter().explanation(self))
        if not self.could_fail:
            raise CheckError(
                "Nothing was judged, so this check could not have failed; set a limit."
            )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file in the format that its suffix names, or else a report's whole folder."""
        _presenter().save(self, Path(path).expanduser())

    def to_table(self, name: str | None = None) -> dict[str, list[Any]]:
        """Its rows as plain columns, which `pandas.DataFrame` and `polars.DataFrame` take."""
        return dict(_presenter().table_of(self, name))

    def __bool__(self) -> bool:
        return not self.exit_code

    def __repr__(self) -> str:
        return str(_presenter().short_repr(self))

    def __str__(self) -> str:
        return str(_presenter().render(self))

    def _repr_html_(self) -> str:
        return str(_presenter().notebook_view(self))


def _presenter() -> Any:
    """All wording is the report layer's. It is loaded only when a user asks to see a result."""
    return import_module("lexaudit.report.in_python")
