"""A file of findings that were looked at and accepted, each for one model and with a reason."""

import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints, ValidationError

from lexaudit.core.errors import InputError, first_line
from lexaudit.core.findings import Finding, ScannedModel
from lexaudit.core.options import StrPath
from lexaudit.core.printable import printable
from lexaudit.core.progress import say
from lexaudit.core.record import Record

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Acceptance(Record):
    model: _Text
    finding: Annotated[str, StringConstraints(pattern="^[0-9a-f]{16}$")]
    """A finding's id, which changes with its evidence."""
    reason: _Text

    def is_for(self, model: str) -> bool:
        """A hub id with no revision stands for each of them, and a path for its other spellings."""
        path = os.path.realpath(os.path.expanduser(model))
        if os.path.isdir(path) or os.path.isfile(path):
            return path == os.path.realpath(os.path.expanduser(self.model))
        return self.model in (model, model.partition("@")[0])


class AcceptedFindings(Record):
    accept: tuple[Acceptance, ...] = ()

    def applied(
        self, findings: Iterable[Finding], scanned: Iterable[ScannedModel]
    ) -> tuple[Finding, ...]:
        """The findings, with the accepted ones marked. Entries that no longer fit are named."""
        findings = list(findings)
        reasons = {}
        for model in scanned:
            ids = {finding.id for finding in findings if finding.model == model.model}
            for entry in (entry for entry in self.accept if entry.is_for(model.model)):
                reasons[model.model, entry.finding] = entry.reason
                if entry.finding not in ids and model.complete:
                    name = printable(model.model)
                    say(
                        f"The baseline accepts {entry.finding} for {name}, "
                        "but it has no such finding."
                    )
        return tuple(
            one.accepted(reason) if (reason := reasons.get((one.model, one.id))) else one
            for one in findings
        )


def read_baseline(path: StrPath | None) -> AcceptedFindings:
    if path is None:
        return AcceptedFindings()
    try:
        text = Path(path).expanduser().read_text(encoding="utf-8-sig")
        return AcceptedFindings.model_validate(tomllib.loads(text))
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        raise InputError(
            f"The baseline {path} is wrong at '{printable(place)}' ({fault['msg']}); each "
            "[[accept]] takes a model, a finding's id as `finding`, and a reason."
        ) from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(
            f"The baseline {path} cannot be read as TOML in UTF-8 ({first_line(error)}); mend it."
        ) from None
