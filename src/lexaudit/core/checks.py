"""A result as a list of checks, from which its exit code, its verdict and JUnit all come."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self

from pydantic import computed_field, model_validator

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


class Result(Record):
    """What a command that can pass or fail gives back."""

    @property
    def checks(self) -> Sequence[Check]:
        raise NotImplementedError

    @property
    def exit_code(self) -> int:
        """0 if nothing failed, 1 if a check failed, and 3 if one could not be completed."""
        return exit_code_of(self.checks)
