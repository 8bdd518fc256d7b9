"""A file of findings that were looked at and accepted, each for one model and with a reason."""

import os
import tomllib
from collections import defaultdict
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


class AcceptedFindings(Record):
    accept: tuple[Acceptance, ...] = ()

    def applied(
        self, findings: Iterable[Finding], scanned: Iterable[ScannedModel]
    ) -> tuple[Finding, ...]:
        """The findings, with the accepted ones marked. Entries that no longer fit are named."""
        if not self.accept:
            return tuple(findings)
        findings = list(findings)
        found = {(finding.model, finding.id) for finding in findings}
        by_name, by_path = defaultdict(list), defaultdict(list)
        for entry in self.accept:
            by_name[entry.model].append(entry)
            by_path[_real_path(entry.model)].append(entry)
        reasons = {}
        for model in scanned:
            # A path stands for its other spellings, and a hub id with no revision for each of them.
            if os.path.isdir(path := _real_path(model.model)) or os.path.isfile(path):
                entries = by_path[path]
            else:
                names = dict.fromkeys([model.model.partition("@")[0], model.model])
                entries = [entry for name in names for entry in by_name[name]]
            for entry in entries:
                reasons[model.model, entry.finding] = entry.reason
                if (model.model, entry.finding) not in found and model.complete:
                    name = printable(model.model)
                    say(
                        f"The baseline accepts {entry.finding} for {name}, "
                        "but it has no such finding."
                    )
        return tuple(
            one.accepted(reason) if (reason := reasons.get((one.model, one.id))) else one
            for one in findings
        )


def _real_path(name: str) -> str:
    return os.path.realpath(os.path.expanduser(name))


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
